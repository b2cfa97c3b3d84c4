import { messageOf } from '../../../src/base/errors.ts';
import { api } from '../api/client.ts';

let refusal: string | undefined;

/** Why the link that opened this page did not sign anyone in. */
export const linkError = (): string | undefined => refusal;

/** The token is in the fragment, which no server log, proxy or link preview sees. It leaves the address at once. */
export async function redeemSignInLink(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get('sign-in');
  if (!token) return;
  history.replaceState(null, '', location.pathname + location.search);
  try {
    await api('POST /api/session', { body: { token } });
  } catch (error) {
    refusal = messageOf(error);
  }
}
