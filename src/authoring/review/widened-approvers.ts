import { describeApprovers } from '../../access/approvers.ts';
import { matchesItem } from '../../base/glob.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { approversReached } from '../../catalog/tool-approvers.ts';
import { confirmsOf } from '../../catalog/tool-rules.ts';
import { type AllowRule, approversIn } from '../../workflow/definition/rule-schema.ts';
import type { ServerInPlace } from './finding.ts';
import { admitsAllOf, toolItem } from './placed-rules.ts';
import type { Widening } from './weakened-workflows.ts';

/** The tools that could go on with the yes of someone who could not give it before, or with none. */
export function* widenedApprovers(live: ServerInPlace, next: ServerInPlace): Generator<Widening> {
  const { index, sources } = next.composition.of(next.server);
  for (const before of live.composition.of(live.server).index.all) {
    const after = index.find(before.listing.name);
    if (!after) continue;
    const what = loosened(approversReached(before, live.composition), approversReached(after, next.composition));
    if (what) yield [toolItem(next.server, after).path ?? ['toolRules'], `"${after.listing.name}" ${what}`];
  }
  // A hosted service's tools are known only while it runs, so the patterns of the rules stand for them.
  if (![...sources].some(({ settings }) => settings.service)) return;
  for (const pattern of Object.keys({ ...live.server.settings.toolRules, ...next.server.settings.toolRules })) {
    const what = loosened(ruledApprovers(live.server, pattern), ruledApprovers(next.server, pattern));
    if (what) yield [['toolRules'], `"${pattern}" ${what}`];
  }
}

function ruledApprovers({ settings }: LiveServer, name: string): AllowRule[] {
  const rules = Object.entries(settings.toolRules ?? {}).filter(([glob]) => matchesItem(glob, { name, key: name }));
  return confirmsOf(rules.map(([, rule]) => rule)).flatMap((confirm) => approversIn(confirm) ?? []);
}

function loosened(before: AllowRule[], after: AllowRule[]): string | undefined {
  const lost = before.find((rule) => !after.some((other) => admitsAllOf(rule, other)));
  if (lost) return `no longer needs the approval of ${describeApprovers(lost)}`;
  return after.length < before.length ? 'needs fewer approvals than it did' : undefined;
}
