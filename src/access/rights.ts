import type { Caller } from '../base/caller.ts';
import { PatchbayError } from '../base/errors.ts';
import { matchesGlob, matchesItem, matchesReference, splitReference } from '../base/glob.ts';
import type { AccessRules, AllowRule, GuardedItem, ServerRules } from '../workflow/definition/rule-schema.ts';
import { plainEmail } from './email-address.ts';
import type { Identity } from './identity.ts';

// Every route to a tool, a resource or a prompt asks `mayReach` and `mayUse`, and nothing else decides.

export interface GuardedServer {
  readonly id: string;
  readonly access: 'public' | 'private' | 'admin';
  /** The top of its file. */
  readonly settings: object;
}

export function mayReach(identity: Identity, server: GuardedServer): boolean {
  if (!admits((server.settings as ServerRules).allow, identity)) return false;
  if (isOpen(server)) return true;
  if (!identity.role || (server.access === 'admin' && identity.role !== 'admin')) return false;
  return identity.allow?.some((pattern) => matchesGlob(splitReference(pattern)[0], server.id)) ?? true;
}

export function mayUse(identity: Identity, server: GuardedServer, item: GuardedItem): boolean {
  if (!mayReach(identity, server) || !isShownTo(identity, item)) return false;
  const rules = rulesOf(server, item);
  if (!rules.every(({ allow }) => admits(allow, identity))) return false;
  if (!identity.allow || (isOpen(server) && !rules.some(({ allow }) => allow))) return true;
  return identity.allow.some((pattern) => matchesReference(pattern, server.id, item));
}

/** What one caller's credential gave is theirs alone. An admin does not see it, even when debugging as them. */
export const isShownTo = ({ caller, actor = caller }: Identity, item: GuardedItem): boolean =>
  item.shownTo?.(actor) ?? true;

/** An item's own rules, and those of `toolRules` that name it. All of them apply. */
export function rulesOf(server: GuardedServer, item: GuardedItem): AccessRules[] {
  const rules: AccessRules[] = item.settings ? [item.settings] : [];
  const { toolRules } = server.settings as ServerRules;
  for (const glob in toolRules) if (matchesItem(glob, item)) rules.push(toolRules[glob] as AccessRules);
  return rules;
}

/** A broad scope covers its narrower ones: `orders` covers `orders:read`. */
export const hasScope = ({ scopes }: Caller, wanted: string): boolean =>
  scopes.some((held) => held === wanted || wanted.startsWith(`${held}:`));

export function assertHasScopes({ caller }: Identity, needed: string[]): void {
  if (needed.every((scope) => hasScope(caller, scope))) return;
  const scopes = [...new Set(needed)];
  throw new PatchbayError('forbidden', `This needs a token with the scopes ${scopes.join(', ')}.`, {
    details: { scopes },
  });
}

const isOpen = (server: GuardedServer): boolean =>
  server.access === 'public' && !(server.settings as ServerRules).allow;

/** An admin can rewrite any rule, so none holds one back. */
export const admits = (rule: AllowRule | undefined, { caller, role }: Identity): boolean =>
  !rule || role === 'admin' || matchesRule(rule, caller);

export function matchesRule(rule: AllowRule, caller: Caller): boolean {
  const email = caller.email && plainEmail(caller.email);
  return Boolean(
    (caller.id.startsWith('key:') && rule.keys?.includes(caller.name ?? '')) ||
      (email && rule.users?.some((pattern) => matchesGlob(plainEmail(pattern), email))) ||
      rule.groups?.some((group) => caller.groups?.includes(group)) ||
      rule.scopes?.some((scope) => hasScope(caller, scope)),
  );
}
