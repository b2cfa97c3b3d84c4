import { plainEmail } from '../../access/email-address.ts';
import { matchesGlob, matchesItem } from '../../base/glob.ts';
import type { Path } from '../../base/source-place.ts';
import type { PublishedTool } from '../../catalog/endpoint.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import type { AccessRules, AllowRule, RateLimit } from '../../workflow/definition/rule-schema.ts';
import type { Route } from '../../workflow/tools/operation.ts';

const DEFAULT_PERIOD_MS = 60_000;

/** The rules in one place of a file. */
export type PlacedRules = AccessRules & { path: Path };

/** A tool, a resource or a prompt. It has a path and settings if the file itself defines it. */
export interface RuledItem {
  name: string;
  key: string;
  route?: Route;
  path?: Path;
  settings?: AccessRules;
}

export function toolItem(server: LiveServer, { listing: { name }, key, ...entry }: PublishedTool): RuledItem {
  const settings = entry.server === server ? (entry.tool.settings as AccessRules | undefined) : undefined;
  return { name, key, route: entry.tool.route, settings, path: settings && ['tools', key] };
}

/** The rules of one file that apply to a whole server, or to one of its items. */
export function rulesOn({ settings }: LiveServer, item?: RuledItem): PlacedRules[] {
  const placed = ({ allow, rateLimit, sensitive }: AccessRules, path: Path) => ({ allow, rateLimit, sensitive, path });
  const rules = [placed(settings, [])];
  if (!item) return rules;
  if (item.settings && item.path) rules.push(placed(item.settings, item.path));
  for (const [pattern, rule] of Object.entries(settings.toolRules ?? {})) {
    if (matchesItem(pattern, item)) rules.push(placed(rule, ['toolRules', pattern]));
  }
  return rules;
}

/** Whether `wide` admits every caller whom `narrow` does. */
export function admitsAllOf(wide: AllowRule, narrow: AllowRule): boolean {
  const covers = (kind: keyof AllowRule, matches: (inWide: string, inNarrow: string) => boolean): boolean =>
    (narrow[kind] ?? []).every((name) => wide[kind]?.some((other) => matches(other, name)));
  return (
    covers('keys', Object.is) &&
    covers('groups', Object.is) &&
    covers('users', (pattern, user) => matchesGlob(plainEmail(pattern), plainEmail(user))) &&
    // Whoever holds `pay` also has `pay:read`, so the narrower scope is the wider rule.
    covers('scopes', (asked, held) => asked === held || asked.startsWith(`${held}:`))
  );
}

/** Whether the new limits let no more calls through than each old one did. */
export function limitsHold(before: RateLimit[], after: RateLimit[]): boolean {
  return before.every(({ calls, per = DEFAULT_PERIOD_MS, concurrent, shared }) => {
    const comparable = after.filter((limit) => limit.shared || !shared);
    const mostCalls = (limit: RateLimit): number =>
      (limit.calls ?? Infinity) * Math.ceil(per / (limit.per ?? DEFAULT_PERIOD_MS));
    return (
      (!calls || comparable.some((limit) => mostCalls(limit) <= calls)) &&
      (!concurrent || comparable.some((limit) => (limit.concurrent ?? Infinity) <= concurrent))
    );
  });
}
