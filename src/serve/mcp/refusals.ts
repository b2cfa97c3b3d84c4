import type { IncomingMessage, ServerResponse } from 'node:http';
import { baseFor, METADATA_PATH, mcpPath, OWN_SCOPE } from '../../access/addresses.ts';
import { ANONYMOUS, type Identity } from '../../access/identity.ts';
import { assertHasScopes, hasScope, rulesOf } from '../../access/rights.ts';
import { issuesOwnTokens } from '../../access/sign-in-schema.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject } from '../../base/exact-json.ts';
import type { Endpoint } from '../../catalog/endpoint.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { AccessRules } from '../../workflow/definition/rule-schema.ts';

// How a refusal by access/rights.ts is told over HTTP, so that a client knows whether signing in would help.

export const needsCredential = (): PatchbayError =>
  new PatchbayError(
    'unauthorized',
    'This needs a key or a sign-in. Make a key with "patchbay keys create <name>", and send it as "Authorization: Bearer <key>".',
  );

/** For a caller who may not reach this address. */
export function refuse(runtime: Runtime, endpoint: Endpoint, identity: Identity): never {
  if (!identity.role) throw needsCredential();
  offerScopes(runtime, identity, [endpoint.server?.settings ?? {}], (wider) => endpoint.reachableBy(wider));
  throw new PatchbayError('forbidden', `This credential may not use the server "${endpoint.server?.id}".`);
}

/** Refuses a call of a tool that more scopes would open to a provider's token. `message` is the request's body. */
export function assertScopesSuffice(runtime: Runtime, endpoint: Endpoint, identity: Identity, message: unknown): void {
  if (!isPlainObject(message) || message.method !== 'tools/call') return;
  const name = isPlainObject(message.params) && message.params.name;
  const entry = typeof name === 'string' && !endpoint.entries.find(name, identity) && endpoint.entries.find(name);
  if (!entry) return;
  const rules = [endpoint.server ?? entry.server, entry.server].flatMap((server) => [
    server.settings,
    ...rulesOf(server, entry.tool),
  ]);
  offerScopes(runtime, identity, rules, (wider) => entry.usableBy(wider));
}

/** Names the scopes that would open the way, if any would. Otherwise nothing is given away. */
function offerScopes(
  { settings }: Runtime,
  identity: Identity,
  rules: AccessRules[],
  admits: (wider: Identity) => boolean,
): void {
  if (!identity.fromProvider) return;
  const { caller } = identity;
  const lists = rules.map(({ allow }) => allow?.scopes ?? []);
  const named = lists.flatMap((scopes) => scopes.find((scope) => hasScope(caller, scope)) ?? scopes[0] ?? []);
  if (admits({ ...identity, caller: { ...caller, scopes: [...caller.scopes, ...named] } }))
    assertHasScopes(identity, [...(settings.signIn?.tokens?.scopes ?? []), ...named]);
}

/** The scopes that a client should ask for to use this address. */
export function scopesAt({ settings, catalog }: Runtime, id: string | undefined): string[] {
  const { tokens } = settings.signIn ?? {};
  if (!tokens) return [OWN_SCOPE];
  const ofServer = catalog.servers.get(id ?? '')?.settings.allow?.scopes?.slice(0, 1) ?? [];
  return [...new Set([...tokens.scopes, ...ofServer])];
}

/** Whether signing in would open anything at this address. Some clients start to sign in wherever it is offered. */
export function takesSignIn({ settings: { signIn }, catalog }: Runtime, id: string | undefined): boolean {
  const endpoint = catalog.endpoint(id);
  if (!endpoint || !(signIn?.tokens || issuesOwnTokens(signIn))) return false;
  if (!endpoint.reachableBy(ANONYMOUS) || (!endpoint.server && signIn)) return true;
  return (
    endpoint.entries.all.some((entry) => entry.server.access !== 'admin' && !entry.usableBy(ANONYMOUS)) ||
    (!!endpoint.server && endpoint.server.everyRule().some(({ allow }) => allow))
  );
}

/** Tells a refused client where to sign in, and for what. */
export function setChallenge(
  runtime: Runtime,
  { headers }: IncomingMessage,
  response: ServerResponse,
  id: string | undefined,
  error: PatchbayError,
): void {
  const lacking = error.code === 'forbidden' ? (error.details?.scopes as string[] | undefined) : undefined;
  if (response.headersSent || (error.code !== 'unauthorized' && !lacking)) return;
  const canSignIn = takesSignIn(runtime, id);
  const path = mcpPath(id && encodeURIComponent(id));
  const fields = {
    error: lacking ? 'insufficient_scope' : headers.authorization && 'invalid_token',
    resource_metadata: canSignIn && baseFor(runtime, headers.host) + METADATA_PATH + path,
    scope: canSignIn && (lacking ?? scopesAt(runtime, id)).join(' '),
  };
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? `${name}="${value}"` : []));
  response.setHeader('WWW-Authenticate', `Bearer ${given.join(', ')}`.trimEnd());
}
