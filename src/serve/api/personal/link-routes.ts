import { z } from 'zod';
import { type Identity, localIdentity } from '../../../access/identity.ts';
import { removeCredentials } from '../../../access/personal-credentials.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { describeCredential, pasteToken } from '../../../runtime/operations/own-credentials.ts';
import { connectables, findConnectable } from '../../../runtime/personal-targets.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Link } from '../../../services/personal/personal-credentials.ts';
import { findAccount } from '../../../store/accounts.ts';
import { listCredentials } from '../../../store/personal-credentials.ts';
import { type RouteContext, route } from '../route.ts';
import { beginInBrowser } from './sign-in.ts';

/** A caller who has only a key shows it with each request, and gets no session. */
const proof = z.strictObject({ link: z.string().max(2000), key: z.string().max(8192).optional() });

type LinkContext = RouteContext<never, unknown, z.output<typeof proof>>;

function readLink({ signer }: Runtime, text: string): Link {
  const link = signer.verify<Link>('connect', text);
  if (link && link[3] > Date.now()) return link;
  const remedy = 'Call the tool again for a new one, or connect under My account.';
  throw new PatchbayError('expired', `This link has expired or is incomplete. ${remedy}`);
}

/** The caller `id`, if whoever has this identity is that caller. Not even an admin can stand in. */
async function asCaller({ store, settings }: Runtime, id: string, identity: Identity): Promise<Identity | undefined> {
  const { caller } = identity;
  if (caller.id === id) return identity;
  // The workspace's owner is whoever runs its commands, under any `--as`.
  if (caller.id === 'local' && id.startsWith('local:')) return localIdentity(id.slice('local:'.length));
  const issuer = settings.signIn?.tokens?.issuer;
  if (!issuer || !id.startsWith('token:') || !caller.id.startsWith('user:')) return undefined;
  // The company's provider knows the person by one subject, in a client's token and in a sign-in to the console.
  const account = await findAccount(store.db, 'subject', `${issuer} ${id.slice('token:'.length)}`);
  return account && caller.id === `user:${account.id}` ? { ...identity, caller: { ...caller, id } } : undefined;
}

async function open({ runtime, identity: signedIn, body: { link, key } }: LinkContext) {
  const [callerId, server, connection] = readLink(runtime, link);
  const connectable = findConnectable(connectables(runtime.catalog), server, connection);
  const shown = key ? await identityOfKey(runtime, server, key.trim()) : signedIn;
  const identity = shown.role ? await asCaller(runtime, callerId, shown) : undefined;
  if (key && !identity) throw notYours();
  return { callerId, connectable, target: connectable.target(), identity };
}

async function identityOfKey({ access }: Runtime, server: string, key: string): Promise<Identity> {
  const at = async (id?: string): Promise<Identity> => access.authenticateAt(id, `Bearer ${key}`);
  // A 401 would tell the page that its session has ended.
  return at(server)
    .catch(() => at())
    .catch((error) => Promise.reject(error.code === 'unauthorized' ? notYours() : error));
}

const notYours = (): PatchbayError =>
  new PatchbayError('forbidden', 'This link is for another caller. Use the key or the account that made the call.');

async function proven(context: LinkContext) {
  const { connectable, target, identity } = await open(context);
  if (!identity) throw notYours();
  return { identity, slot: { caller: identity.caller, server: connectable.server.id, target } };
}

/** Behind the page of the link that a caller who has not connected is given. */
export const linkRoutes = [
  route('POST /api/connect/open', {
    role: 'public',
    body: proof,
    async handle(context) {
      const { callerId, connectable, target, identity } = await open(context);
      const kind = callerId.split(':')[0] as 'key' | 'user' | 'token' | 'local';
      if (!identity) return { kind, own: null };
      const { name, email } = identity.caller;
      const rows = await listCredentials(context.runtime.store.db, { caller_id: callerId });
      return { kind, own: { caller: email ?? name ?? callerId, ...describeCredential(connectable, target, rows) } };
    },
  }),

  route('POST /api/connect/token', {
    role: 'public',
    body: proof.extend({ token: z.string() }),
    async handle(context) {
      const { identity, slot } = await proven(context);
      await pasteToken(context.runtime, identity, slot, context.body.token);
    },
  }),

  route('POST /api/connect/oauth', {
    role: 'public',
    body: proof,
    handle: async (context) =>
      beginInBrowser(context, (await proven(context)).slot, `/connect/${context.body.link}?connected`),
  }),

  route('POST /api/connect/disconnect', {
    role: 'public',
    body: proof,
    async handle(context) {
      const { identity, slot } = await proven(context);
      const filter = { caller_id: slot.caller.id, server: slot.server, connection: slot.target.name };
      await removeCredentials(context.runtime.store, filter, identity);
    },
  }),
];
