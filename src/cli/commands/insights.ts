import { type Command, InvalidArgumentError } from 'commander';
import { localIdentity } from '../../access/identity.ts';
import { duration } from '../../base/quantities.ts';
import type { InsightsQuery } from '../../calls/insights/report.ts';
import { printJson } from '../output.ts';
import { reportCommand, type WorkspaceOptions, withRuntime } from '../workspace-command.ts';

function parseMoment(text: string): number {
  const ago = duration.safeParse(text).data;
  const moment = ago === undefined ? /^\d{4}-\d\d-\d\d/.test(text) && Date.parse(text) : Math.max(0, Date.now() - ago);
  if (moment === false || Number.isNaN(moment))
    throw new InvalidArgumentError('Give a time ago, such as 24h or 30d, or a moment, such as 2027-01-31T09:00Z.');
  return moment;
}

/** Counted from the start of the process, since its user has been waiting from then. */
const READS_UNTIL_MS = 650;

export function insightsCommand(program: Command): void {
  reportCommand(program, 'insights', 'show how each tool is used, and what to improve')
    .option('--since <time>', 'a time ago, such as 24h, or a date (default: 7d before the end)', parseMoment)
    .option('--until <time>', 'the same, for the end (default: now)', parseMoment)
    .option('--server <id>', 'only this server')
    .option('--tool <name>', 'only this tool')
    .option('--whole', 'read every record, even if that takes more than a second')
    .action((options: WorkspaceOptions & InsightsQuery) =>
      withRuntime(options, async (runtime) => {
        const { reportInsights } = await import('../../calls/insights/report.ts');
        const insights = await reportInsights(runtime, options, localIdentity(), READS_UNTIL_MS);
        if (options.json) printJson(insights);
        else (await import('../print-insights.ts')).printInsights(insights);
        if (!insights.partial) return;
        const [read, records] = [insights.partial.read, insights.partial.records].map((n) => n.toLocaleString('en'));
        const cause = `This covers only ${read} of the period's ${records} records: the rest are not summed up yet.`;
        console.error(`\n${cause} Add --whole to wait for them, which is slow only once.`);
      }),
    );
}
