import type { Identity } from '../../../access/identity.ts';
import { assertShown } from '../../../access/personal-records.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject } from '../../../base/exact-json.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { isSqlKind } from '../../../workflow/connections/sql/dialect.ts';
import type { RowTable } from '../../../workflow/connections/sql/explore/table-collector.ts';
import { findLiterals } from './literals.ts';

const MASK = /\[(?:secret(?: \w+)?|sensitive)\]/;

export type RecordedQuery = Awaited<ReturnType<typeof readRecordedQuery>>;

/** The statement and rows of a run's `query` step, with the file that its tool is in today. */
export async function readRecordedQuery(runtime: Runtime, runId: string, identity: Identity) {
  const record = await runtime.store.runs.get(runId);
  if (!record) throw new PatchbayError('not_found', `There is no run "${runId}". "patchbay runs" lists them.`);
  assertShown(identity, record);
  function refuse(reason: string): never {
    throw new PatchbayError('invalid_request', `Run ${runId} cannot become a tool. ${reason}`);
  }

  const [step, second] = record.steps.filter(({ kind, status }) => kind === 'query' && status !== 'skipped');
  if (!step) refuse('It ran no "query" step. Choose a run of a tool such as run_query.');
  if (second) refuse('It ran several queries. Run the one that you want by itself, and save that run.');
  if (step.status !== 'ok') refuse('Its query did not succeed. Correct the statement, and save the run that works.');
  if (!/^steps\.\d+$/.test(step.path))
    refuse(
      'Its query ran inside another step, which may decide what rows it sees. Copy that tool in the editor instead.',
    );
  const { input, output } = step;
  if (!isPlainObject(input) || !isPlainObject(output) || input.$shortened || output.$shortened)
    refuse('Its record has only part of the query or its rows. Run it with a LIMIT, and save that run.');
  const [sql, connection] = [String(input.sql), String(input.connection)];
  if (MASK.test(sql))
    refuse('Its record masks part of the statement. Run it with a value that is not sensitive, and save that run.');

  const source = (await runtime.workspace.servers()).get(record.server);
  const server = runtime.catalog.servers.get(record.server);
  const kind = server?.definition?.connections.find(({ name }) => name === connection)?.kind;
  const tool = server?.definition?.tools.find(({ name }) => name === record.tool);
  if (source === undefined || !server || !tool || !isSqlKind(kind))
    refuse(`servers/${record.server}.yaml no longer has "${record.tool}" and "${connection}". Run the query again.`);
  const { dialect } = kind;
  const table = output as unknown as RowTable;
  return { record, sql, connection, table, source, server, tool, dialect, literals: findLiterals(sql, dialect) };
}
