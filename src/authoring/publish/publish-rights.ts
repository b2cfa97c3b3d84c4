import { isDeepStrictEqual } from 'node:util';
import { hasRole, type Identity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { safeNames } from '../../base/safe-names.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { toolsWithApprovers } from './approved-tools.ts';
import { EditorReach, SECTIONS } from './editor-reach.ts';

/** An editor may add one of these, which only tightens, but may not change one that is there. */
const RULES = ['allow', 'toolRules', 'rateLimit', 'sensitive'];

export type Intent = 'save' | 'try' | 'remove';

/**
 * Asked before a file is saved, run as a draft or removed. A file acts with Patchbay's own secrets, files and network,
 * so whatever in it reaches those must be as an admin left it.
 */
export function assertMayPublish(
  runtime: Runtime,
  identity: Identity,
  intent: Intent,
  server: LiveServer | undefined,
): void {
  if (hasRole(identity, 'admin')) return;
  if (!hasRole(identity, 'editor'))
    throw new PatchbayError('forbidden', 'Only an editor or an admin can change a server.');
  if (!server) return;
  const reach = new EditorReach(runtime, server);
  const live = runtime.catalog.servers.get(server.id);
  const [next, before] = [dataOf(server), dataOf(live)];
  const approved = live ? toolsWithApprovers(live, runtime.catalog) : new Set<string>();
  const [refusal] = changesForAdmins(next, before, reach, intent, approved);
  if (refusal) throw new PatchbayError('forbidden', `Only an admin can ${refusal}`);

  const switched = live && Boolean(next.disabled) !== Boolean(before.disabled);
  if (intent !== 'remove' && !switched) return;
  const [held] = changesForAdmins(next, {}, reach, 'save');
  if (held === undefined && approved.size === 0 && !RULES.some((key) => next[key])) return;
  throw new PatchbayError(
    'forbidden',
    `Only an admin can remove, disable or enable "${server.id}": it has parts that an editor could not put back.`,
  );
}

/** Asked after `assertMayPublish`, and apart from it because this looks into the server's databases. */
export async function assertReachesNoSecrets(runtime: Runtime, identity: Identity, server: LiveServer): Promise<void> {
  if (hasRole(identity, 'admin')) return;
  const reach = new EditorReach(runtime, server);
  for (const [section, key] of changedEntries(dataOf(server), dataOf(runtime.catalog.servers.get(server.id)))) {
    const reached = await reach.secretsReached(section, key);
    if (reached)
      throw new PatchbayError('forbidden', `Only an admin can add or change "${key}", because it ${reached}`);
  }
}

/** Each ends the sentence "Only an admin can". */
function* changesForAdmins(
  next: PlainObject,
  before: PlainObject,
  reach: EditorReach,
  intent: Intent,
  withApprovers: Iterable<string> = [],
) {
  const differs = (key: string): boolean => !isDeepStrictEqual(next[key], before[key]);
  // A draft that only tests a connection has nothing for the file's rules to guard.
  const servesNothing = intent === 'try' && [...SECTIONS, 'service', 'include'].every((key) => !next[key]);
  if (!servesNothing) {
    if (differs('service')) yield 'add, change or remove a "service".';
    if (next.access === 'public' && differs('access')) yield 'make a server public.';
    for (const key of RULES) if (before[key] && differs(key)) yield `change a server's "${key}".`;
    // Any other change could move the work past the question, and removing the tool would free its name.
    const [names, namesBefore] = [publishedNames(next.tools), publishedNames(before.tools)];
    for (const key of withApprovers) {
      const [tool, toolBefore] = [mapOf(next.tools)[key], mapOf(before.tools)[key]];
      if (toolBefore && (names.get(key) !== namesBefore.get(key) || !isSameButForWording(tool, toolBefore)))
        yield `change, rename or remove "${key}", because it has approvers.`;
    }
  }
  for (const [name, settings] of entriesOf(next.connections)) {
    if (!isDeepStrictEqual(settings, mapOf(before.connections)[name]) && !reach.isPlainConnection(name))
      yield `add or change the connection "${name}". An editor's connection is "http" to one of "editors.hosts" in patchbay.yaml, with no "env", "auth" or certificate.`;
  }
  for (const pattern of listOf(next.include)) {
    if (!listOf(before.include).includes(pattern) && !reach.mayInclude(pattern))
      yield `include ${pattern}, since that server is not open to every caller of this one.`;
  }
  for (const [section, key] of changedEntries(next, before)) {
    const reached = reach.beyondEditors(section, key);
    if (reached) yield `add or change "${key}", because it ${reached}`;
  }
  for (const [name, trigger] of entriesOf(next.triggers)) {
    if (isSameButForWording(trigger, mapOf(before.triggers)[name])) continue;
    const reached = reach.triggerBeyondEditors(name);
    if (reached) yield `add or change the trigger "${name}", because it ${reached}`;
  }
}

function* changedEntries(next: PlainObject, before: PlainObject) {
  for (const section of SECTIONS) {
    const [names, namesBefore] = [publishedNames(next[section]), publishedNames(before[section])];
    for (const [key, entry] of entriesOf(next[section])) {
      const keepsName = names.get(key) === namesBefore.get(key);
      if (!keepsName || !isSameButForWording(entry, mapOf(before[section])[key])) yield [section, key] as const;
    }
  }
}

/** Rules go by name, and a new entry can push an old one out of its name. */
function publishedNames(section: unknown): Map<string, string | undefined> {
  const keys = Object.keys(mapOf(section));
  const names = safeNames(keys);
  return new Map(keys.map((key, index) => [key, names[index]]));
}

/** Not the title, by which a `call` step may find a tool. */
const isSameButForWording = (entry: unknown, before: unknown): boolean =>
  isPlainObject(before) && isDeepStrictEqual({ ...mapOf(entry), description: 0 }, { ...before, description: 0 });

const mapOf = (value: unknown): PlainObject => (isPlainObject(value) ? value : {});
const entriesOf = (value: unknown): [string, unknown][] => Object.entries(mapOf(value));
const listOf = (value: unknown): string[] => (Array.isArray(value) ? value : []);
const dataOf = (server: LiveServer | undefined): PlainObject => mapOf(server?.definition?.file.data);
