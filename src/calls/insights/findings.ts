import { valueAt } from '../../base/value-paths.ts';
import type { Catalog } from '../../catalog/catalog.ts';
import { Digest, type Tally } from './digest.ts';
import { errorRises } from './error-rises.ts';
import { FINDING_KINDS, type Finding, type FindingKind, type Insights, type ToolFigures } from './types.ts';

const MOST_OF_A_KIND = 100;
/** How many runs make a finding. One slip of a model says little, but one missing tool or document does. */
const LEAST_RUNS: Partial<Record<FindingKind, number>> = {
  wrong_argument: 2,
  invented_argument: 2,
  result_cut: 2,
  repeated_query: 3,
};
const LEAST_SHARE_CUT = 0.05;

export function findingsOf(
  digest: Digest,
  tools: ToolFigures[],
  catalog: Catalog,
  seesPersonal: boolean,
): Pick<Insights, 'findings' | 'omitted'> {
  const found: Finding[] = [];
  const failures = new Map<string, Finding>();
  for (const { personal: _personal, runs, ...tally } of visibleTallies(digest, seesPersonal)) {
    const { kind, server, tool, subject, count } = tally;
    const finding = { ...tally, runs: runs.toReversed() };
    const calls = digest.servers.get(server)?.get(tool)?.calls ?? 0;
    if (kind === 'errors_rose') failures.set(`${server}/${tool} ${subject}`, finding);
    else if (count >= (LEAST_RUNS[kind] ?? 1) && (kind !== 'result_cut' || count >= calls * LEAST_SHARE_CUT))
      found.push(finding);
  }
  for (const [server, tool, { versions }] of digest.tools()) {
    for (const rise of errorRises(versions)) {
      const subject = String(rise.after.version);
      const { runs = [], example } = failures.get(`${server}/${tool} ${subject}`) ?? {};
      found.push({ kind: 'errors_rose', server, tool, subject, count: rise.after.errors, example, runs, rise });
    }
  }
  for (const { server, tool, calls } of tools)
    if (calls === 0) found.push({ kind: 'never_called', server, tool, subject: '', count: 0, runs: [] });

  const omitted: Insights['omitted'] = {};
  const findings = FINDING_KINDS.flatMap((kind) => {
    const all = found.filter((finding) => finding.kind === kind).sort((a, b) => b.count - a.count);
    if (all.length > MOST_OF_A_KIND) omitted[kind] = all.length - MOST_OF_A_KIND;
    return all.slice(0, MOST_OF_A_KIND).map((finding) => ({ ...finding, path: placeOf(finding, catalog) }));
  });
  return { findings, omitted };
}

/** Without the right to personal payloads, such a run counts only where none of its text shows. */
function visibleTallies({ tallies }: Digest, seesPersonal: boolean): Iterable<Tally> {
  const visible = new Digest();
  for (const { personal, ...tally } of tallies.values()) {
    if (!personal || seesPersonal) visible.addTally(tally);
    else if (tally.kind === 'errors_rose' || tally.kind === 'result_cut')
      visible.addTally({ ...tally, example: undefined });
  }
  return visible.tallies.values();
}

function placeOf({ kind, server, tool, subject }: Finding, catalog: Catalog): string[] | undefined {
  const definition = catalog.servers.get(server)?.definition;
  if (!definition) return undefined;
  const key = definition.tools.find(({ name }) => name === tool)?.key;
  if (key === undefined) return tool && valueAt(definition.file.data, ['service']) ? ['service'] : [];
  const path = ['tools', key];
  if (kind !== 'wrong_argument' && kind !== 'invented_argument') return path;
  for (const part of ['input', 'properties', subject.split(/[.[]/)[0] ?? '']) {
    if (valueAt(definition.file.data, [...path, part]) === undefined) break;
    path.push(part);
  }
  return path;
}
