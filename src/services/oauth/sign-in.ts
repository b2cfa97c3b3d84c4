import { randomBytes } from 'node:crypto';
import { PatchbayError } from '../../base/errors.ts';
import type { Grant, GrantStore } from './grant-store.ts';

export const SIGN_IN_MS = 10 * 60_000;
export const AUTH_REQUEST_MS = 20_000;

export type Pending = NonNullable<Grant['pending']>;

/** The query that a person comes back from the provider with. */
export type SignInAnswer = Partial<Record<'state' | 'code' | 'iss' | 'error', string>>;

/** The authorization code flow with one provider. Each method changes the grant that it is given. */
export interface OAuthFlow {
  /** Gives the page where the person signs in. */
  authorize(grant: Grant, pending: Pending, redirectUrl: string): Promise<URL | undefined>;
  exchange(grant: Grant, pending: Pending, answer: SignInAnswer & { code: string }): Promise<void>;
  /** Leaves the grant without tokens if the provider refuses, and throws if it cannot say. */
  refresh(grant: Grant): Promise<void>;
}

/** Gives the address where a person signs in, and is then sent back to `redirectUrl` with `state`. */
export function beginSignIn<Value extends Grant>(grants: GrantStore<Value>, flow: OAuthFlow, redirectUrl: string) {
  return grants.change(async (grant) => {
    const state = randomBytes(32).toString('base64url');
    grant.pending = { state, expiresAt: Date.now() + SIGN_IN_MS };
    const url = await flow.authorize(grant, grant.pending, redirectUrl);
    if (url?.protocol === 'https:' || url?.protocol === 'http:') return { url: url.href, state };
    throw new PatchbayError('upstream_error', 'The service has no web page to sign in at.');
  });
}

/** An answer counts once, and only for the sign-in begun last. `signedIn` may note more in the same change. */
export async function finishSignIn<Value extends Grant>(
  grants: GrantStore<Value>,
  flow: OAuthFlow,
  answer: SignInAnswer,
  remedy: string,
  signedIn?: (grant: Value) => void,
): Promise<void> {
  const pendingIn = ({ pending }: Grant): Pending => {
    if (pending && pending.state === answer.state && pending.expiresAt > Date.now()) return pending;
    throw new PatchbayError('expired', `This sign-in was used already, or is too old. ${remedy}`);
  };
  // Anyone can send such a request, so a false one must not take the grant's turn.
  pendingIn(await grants.read());
  await grants.change(async (grant) => {
    const pending = pendingIn(grant);
    const { code } = answer;
    grant.pending = undefined;
    if (!code) throw new PatchbayError('declined', `The sign-in was refused. ${remedy}`);
    await flow.exchange(grant, pending, { ...answer, code });
    grant.lacksScope = false;
    signedIn?.(grant);
  });
}
