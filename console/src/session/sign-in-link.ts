import { messageOf } from '../../../src/base/errors.ts';
import { api } from '../api/client.ts';
import { errorText } from '../i18n/server-messages.ts';

let refusal: string | undefined;

/** Why the link or the provider that led to this page did not sign anyone in. */
export const linkError = (): string | undefined => refusal;

/** The token is in the fragment, which no server log, proxy or link preview sees. It leaves the address at once. */
export async function redeemSignInLink(): Promise<void> {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const [token, refused] = [fragment.get('sign-in'), fragment.get('refused')];
  if (!token && !refused) return;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    if (token) await api('POST /api/session', { body: { token } });
    if (!refused) return;
    const { message } = await api('GET /api/session/refusal', { query: { token: refused } });
    refusal = message && errorText({ code: 'unauthorized', message });
  } catch (error) {
    refusal = messageOf(error);
  }
}
