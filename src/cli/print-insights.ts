import { FINDING_KINDS, type Finding, type FindingKind, type Insights } from '../calls/insights/types.ts';
import { printTable } from './output.ts';
import { formatMilliseconds } from './print-record.ts';

const MOST_SHOWN = 10;

const HEADINGS: Record<FindingKind, string> = {
  errors_rose: 'Errors rose with a version. Compare it with the one before.',
  wrong_argument: 'Arguments that callers get wrong. Say in the description what they take.',
  invented_argument: 'Arguments that callers invent. Add them, or say what to use instead.',
  unknown_tool: 'Tool names that were tried and do not exist. Add such a tool, or rename one.',
  result_cut: 'Results that are often cut. Add a filter, paging or "pick".',
  empty_search: 'Searches that found nothing. Add what is missing, or these words to it.',
  repeated_query: 'Queries that are often repeated. Each could be a tool.',
  never_called: 'Tools that were never called. Describe them better, or remove them.',
};

const percent = (errors: number, calls: number): string => `${Number(((errors / calls) * 100).toFixed(1))}%`;
const nameOf = ({ server, tool }: { server: string; tool: string }): string =>
  tool ? `${server}/${tool}` : server || '/mcp';

function detailOf({ kind, subject, example, rise }: Finding): string {
  if (!rise) return (kind === 'wrong_argument' && example) || subject;
  const { before, after, fixedIn } = rise;
  const rates = `from ${percent(before.errors, before.calls)} to ${percent(after.errors, after.calls)}`;
  return `version ${after.version}: ${rates}${fixedIn ? `, and fell with version ${fixedIn}` : ''}`;
}

export function printInsights({ since, until, partial, totals, tools, findings, omitted }: Insights): void {
  console.log(`${since.slice(0, 19)}Z to ${until.slice(0, 19)}Z${partial ? ' (partial)' : ''}`);
  if (totals.calls === 0) console.log('No tool was called.');
  else {
    console.log(
      `Calls: ${totals.calls}. Callers: ${totals.callers}. Errors: ${totals.errors}. Tokens are estimates.\n`,
    );
    printTable([
      ['TOOL', 'CALLS', 'CALLERS', 'ERRORS', 'P50', 'P95', 'DESCRIPTION TOKENS', 'RESULT TOKENS'],
      ...tools
        .filter(({ calls }) => calls > 0)
        .map((tool) => [
          nameOf(tool),
          String(tool.calls),
          String(tool.callers),
          percent(tool.errors, tool.calls),
          formatMilliseconds(tool.p50Ms),
          formatMilliseconds(tool.p95Ms),
          String(tool.descriptionTokens ?? '-'),
          tool.meanResultTokens === null ? '-' : `${tool.resultTokens} (${tool.meanResultTokens} each)`,
        ]),
    ]);
  }
  for (const kind of FINDING_KINDS) {
    const all = findings.filter((finding) => finding.kind === kind);
    if (all.length === 0) continue;
    console.log(`\n${HEADINGS[kind]}`);
    printTable(
      all.slice(0, MOST_SHOWN).map((finding) => {
        const { server, count, runs, path } = finding;
        const place = path ? `servers/${server}.yaml ${path.join('.')}` : '';
        const seen = count > 0 ? [`${count}×`, `last: ${runs[0] ?? '-'}`] : [];
        return ['', nameOf(finding), ...seen, place, detailOf(finding)];
      }),
    );
    const more = all.length + (omitted[kind] ?? 0) - MOST_SHOWN;
    if (more > 0) console.log(`  and ${more} more: see --json, or narrow it with --server`);
  }
}
