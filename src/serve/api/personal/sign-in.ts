import { hash } from 'node:crypto';
import { z } from 'zod';
import type { Identity } from '../../../access/identity.ts';
import type { Caller } from '../../../base/caller.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { afterConnecting } from '../../../runtime/operations/own-credentials.ts';
import { connectables, findConnectable } from '../../../runtime/personal-targets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { SIGN_IN_MS, type SignInAnswer } from '../../../services/oauth/sign-in.ts';
import type { Slot } from '../../../services/personal/personal-credentials.ts';
import { baseUrlOf } from '../base-url.ts';
import { type RouteContext, route } from '../route.ts';
import { cookieName, cookieOptions } from '../sessions.ts';

/** The one address to register with every provider. */
const CALLBACK = '/api/connect/callback';

/** Kept in a cookie, so that only the browser in which the caller proved who they are can finish the sign-in. */
interface Begun {
  caller: Pick<Caller, 'id' | 'name' | 'email'>;
  server: string;
  connection: string;
  state: string;
  returnTo: string;
}

const cookieFor = (runtime: Runtime, state: string): string =>
  `${cookieName(runtime)}_${hash('sha256', state).slice(0, 8)}`;

export async function beginInBrowser(context: RouteContext<never>, slot: Slot, returnTo: string) {
  const { runtime, request, reply } = context;
  const { url, state } = await (await runtime.personal.stored(slot)).beginSignIn(baseUrlOf(context) + CALLBACK);
  const { id, name, email } = slot.caller;
  const begun: Begun = {
    caller: { id, name, email },
    server: slot.server,
    connection: slot.target.name,
    state,
    returnTo,
  };
  const options = { ...cookieOptions(runtime, request, SIGN_IN_MS), path: CALLBACK };
  reply.setCookie(cookieFor(runtime, state), runtime.signer.sign('connecting', begun), options);
  return { url };
}

async function finish(runtime: Runtime, begun: Begun | undefined, answer: SignInAnswer): Promise<void> {
  if (!begun || begun.state !== answer.state) {
    const cause = 'This sign-in was not begun in this browser, was used already, or is too old.';
    throw new PatchbayError('expired', `${cause} Connect again.`);
  }
  const { server, connection } = begun;
  const caller = { ...begun.caller, scopes: [], claims: {} };
  if (/^(key|user):/.test(caller.id) && !(await runtime.access.identityOf(caller.id)))
    throw new PatchbayError('forbidden', 'The key or the account that began this sign-in no longer works.');
  const slot = { caller, server, target: findConnectable(connectables(runtime.catalog), server, connection).target() };
  const by: Identity = { caller, role: 'caller' };
  await (await runtime.personal.stored(slot)).finishSignIn(answer, by);
  await afterConnecting(runtime, slot);
}

export const callbackRoute = route(`GET ${CALLBACK}`, {
  role: 'public',
  query: z.object({ state: z.string().default(''), code: z.string().optional(), iss: z.string().optional() }),
  async handle({ runtime, query, request, reply }) {
    const name = cookieFor(runtime, query.state);
    const begun = runtime.signer.verify<Begun>('connecting', request.cookies[name] ?? '');
    reply.clearCookie(name, { path: CALLBACK });
    let page = begun?.returnTo ?? '';
    try {
      await finish(runtime, begun, query);
    } catch (error) {
      if (!(error instanceof PatchbayError) || !request.headers.accept?.includes('text/html')) throw error;
      const refusal = runtime.signer.sign('refusal', runtime.secrets.mask(error.message).slice(0, 500));
      page = `/connect/failed?${new URLSearchParams({ refusal, ...(begun && { back: begun.returnTo }) })}`;
    }
    await reply.redirect(page, 303);
  },
});
