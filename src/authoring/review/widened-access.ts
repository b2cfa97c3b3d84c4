import { matchesGlob } from '../../base/glob.ts';
import { leadsOutside } from '../../base/leads-outside.ts';
import type { Path } from '../../base/source-place.ts';
import { valueAt } from '../../base/value-paths.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { distinct, type Finding, type ServerInPlace } from './finding.ts';
import { admitsAllOf, limitsHold, type PlacedRules, type RuledItem, rulesOn, toolItem } from './placed-rules.ts';
import { type Widening, weakenedWorkflows } from './weakened-workflows.ts';
import { widenedApprovers } from './widened-approvers.ts';
import { widenedTriggers } from './widened-triggers.ts';

export const widens = ([path, what]: Widening): Finding => ({
  path,
  message: `Widens access: ${what}.`,
  remedy: 'Check that this is meant.',
});

/** What the live version kept callers from, and the next would not. */
export function widenedAccess(live: ServerInPlace, next: ServerInPlace): Finding[] {
  if (next.server.settings.disabled) return [];
  const found = [
    ...serverChanges(live.server, next.server),
    ...ruleChanges(live, next),
    ...connectionChanges(live.server, next.server),
    ...weakenedWorkflows(live, next),
    ...widenedTriggers(live.server, next.server),
    ...widenedApprovers(live, next),
  ];
  return distinct(found.map(widens));
}

/** The ways into a new server that need no key. */
export function newlyPublic(server: LiveServer): Finding[] {
  if (server.settings.disabled) return [];
  const open: Widening[] = server.access === 'public' ? [[['access'], 'this new server is public']] : [];
  return [...open, ...widenedTriggers(undefined, server)].map(widens);
}

function* serverChanges(live: LiveServer, next: LiveServer): Generator<Widening> {
  if (live.settings.disabled) yield [[], 'the server was disabled, and now serves'];
  if (live.access !== 'public' && next.access === 'public')
    yield [['access'], 'the server needed a key, and is now public'];

  const both = (...path: Path): unknown[] => [live, next].map(({ definition }) => valueAt(definition?.file.data, path));
  const patterns = (key: string, unset: string) =>
    both('service', key).map((list) => [list ?? unset].flat().map(String)) as [string[], string[]];
  const outside = (some: string[], others: string[]): string | undefined =>
    some.find((name) => name && !others.some((pattern) => matchesGlob(pattern, name)));
  if (live.settings.service && next.settings.service) {
    const [wasIncluded, isIncluded] = patterns('includeTools', '*');
    const letIn = outside(isIncluded, wasIncluded) ?? outside(...patterns('excludeTools', ''));
    if (letIn) yield [['service'], `the service's tools "${letIn}" are no longer kept out`];
  }

  for (const path of [[], ...(next.definition?.resources ?? []).map((resource) => resource.path)]) {
    const [wasShared, isShared] = both(...path, 'clientCache', 'shared');
    if (isShared && !wasShared) yield [[...path, 'clientCache'], 'a cache may now share this between callers'];
    const [was, is] = both(...path, 'folder');
    if (typeof was !== 'string' || typeof is !== 'string') continue;
    if (leadsOutside(was, is)) yield [[...path, 'folder'], `files outside ${was} are now served`];
  }
}

/** A connection that has a new name is compared with those of its kind that are gone. */
function* connectionChanges(live: LiveServer, next: LiveServer): Generator<Widening> {
  const [before = [], after = []] = [live, next].map(({ definition }) => definition?.connections);
  const entryOf = ({ definition }: LiveServer, name: string) =>
    Object(valueAt(definition?.file.data, ['connections', name]));
  const gone = before.filter((old) => !after.some(({ name }) => name === old.name));
  for (const { name, kind } of after) {
    const same = before.filter((old) => old.name === name);
    for (const old of (same.length > 0 ? same : gone).filter((one) => one.kind.type === kind.type))
      for (const [setting, what] of kind.widenings?.(entryOf(live, old.name), entryOf(next, name), admitsAllOf) ?? [])
        yield [['connections', name, setting], `the connection "${name}" ${what}`];
  }
}

function* ruleChanges(live: ServerInPlace, next: ServerInPlace): Generator<Widening> {
  const whole = [...loosenedRules(rulesOn(live.server), rulesOn(next.server))];
  for (const [key, what] of whole) yield [[key], `the server ${what}`];

  yield* liftedToolRules(live, next);
  const items = itemsOf(next, live.server);
  for (const [id, before] of itemsOf(live, live.server)) {
    const after = items.get(id);
    if (!after) continue;
    const [, ...ownRules] = rulesOn(live.server, before);
    const rules = rulesOn(next.server, after);
    for (const [key, what] of loosenedRules(ownRules, rules)) {
      const place = rules.findLast((placed) => placed[key] && placed.path.length > 0)?.path;
      yield [[...(place ?? after.path ?? ['toolRules']), key], `"${after.name}" ${what}`];
    }
  }
}

function* liftedToolRules(live: ServerInPlace, next: ServerInPlace): Generator<Widening> {
  const offered = next.composition.offered(next.server);
  for (const { listing, hidden, tool } of live.composition.of(live.server).index.all) {
    const after = offered.find(listing.name);
    if (after && hidden) yield [['toolRules'], `"${listing.name}" is no longer hidden`];
    else if (after && !after.tool.confirm && tool.adjustments?.some((one) => 'confirm' in one && one.confirm === true))
      yield [['toolRules'], `"${listing.name}" has lost its "confirm", so it goes on without that yes`];
  }
}

/** A hosted service's tools are known only while it runs, so the patterns of the old rules stand for them. */
function itemsOf({ server, composition }: ServerInPlace, old: LiveServer): Map<string, RuledItem> {
  const { index, sources } = composition.of(server);
  const hosts = [...sources].some(({ settings }) => settings.service);
  const patterns = hosts ? Object.keys(old.settings.toolRules ?? {}) : [];
  const { resources = [], prompts = [] } = server.definition ?? {};
  return new Map<string, RuledItem>([
    ...patterns.map((name) => [`tools/${name}`, { name, key: name }] as const),
    ...index.all.map((entry) => [`tools/${entry.listing.name}`, toolItem(server, entry)] as const),
    ...resources.map((item) => [`resources/${item.settings.uri ?? item.key}`, item] as const),
    ...prompts.map((item) => [`prompts/${item.name}`, item] as const),
  ]);
}

/** Each old rule must still follow from one of the new ones, wherever in the file that stands. */
function* loosenedRules(
  before: PlacedRules[],
  after: PlacedRules[],
): Generator<[key: 'allow' | 'rateLimit' | 'sensitive', what: string]> {
  if (before.some(({ allow }) => allow && !after.some((rule) => rule.allow && admitsAllOf(allow, rule.allow))))
    yield ['allow', 'admits callers whom its "allow" kept out'];
  const limitsOf = (rules: PlacedRules[]) => rules.flatMap(({ rateLimit }) => rateLimit ?? []);
  if (!limitsHold(limitsOf(before), limitsOf(after))) yield ['rateLimit', 'takes more calls than its "rateLimit" did'];
  const maskedBy = (rules: PlacedRules[]) =>
    rules.flatMap(({ sensitive = [] }) => sensitive.map((field) => field.toLowerCase()));
  for (const field of maskedBy(before))
    if (!maskedBy(after).includes(field)) yield ['sensitive', `no longer masks "${field}" in records`];
}
