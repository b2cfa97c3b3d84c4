import { sql } from 'kysely';
import { PatchbayError } from '../base/errors.ts';
import { type Db, isSqlite } from './backend.ts';
import type { RunSummary } from './run-record.ts';
import { firstRunsBy, runsBy } from './run-slices.ts';
import { hasCurrentSpans, type SpanColumn, spanEntries } from './run-spans.ts';

// The names that records have, for the filters of a list. They outlast the servers and keys that they came from.

const MOST_NAMES = 500;
const LATEST_RUNS = 5000;

type NameColumn = 'caller_id' | 'server' | 'called_on' | 'tool';

/** Steps through an index from one value to the next. */
async function valuesOf(db: Db, column: NameColumn): Promise<string[]> {
  const inSpans = isSqlite(db);
  // If they cannot be brought up to date, only the newest names are missing.
  if (inSpans) await hasCurrentSpans(db);
  const [table, name] = [sql.table(inSpans ? 'run_spans' : 'runs'), sql.ref(column)];
  const values: string[] = [];
  while (values.length < MOST_NAMES) {
    const { rows } = await sql<{ value: string }>`
      select ${name} as value from ${table} where ${name} > ${values.at(-1) ?? ''} order by ${name} limit 1`.execute(
      db,
    );
    if (!rows[0]) break;
    values.push(rows[0].value);
  }
  return values;
}

async function latestRun(db: Db, column: SpanColumn, value: string) {
  const first = await firstRunsBy(db, [column, value]);
  return first?.runs.select(['server', 'called_on', 'head']).limit(1).executeTakeFirst();
}

export async function listServers(db: Db): Promise<string[]> {
  return [...new Set([...(await valuesOf(db, 'server')), ...(await valuesOf(db, 'called_on'))])].sort();
}

/** A server's tools are those in its latest runs, and those whose own latest run was there. */
export async function listTools(db: Db, server?: string): Promise<string[]> {
  const all = await valuesOf(db, 'tool');
  if (server === undefined) return all;
  const tools = new Set<string>();
  for (const tool of all) {
    const last = await latestRun(db, 'tool', tool);
    if (last?.server === server || last?.called_on === server) tools.add(tool);
  }
  for (const column of ['server', 'called_on'] as const) {
    const latest =
      column === 'server' && isSqlite(db)
        ? spanEntries(db).where(column, '=', server).orderBy('span', 'desc').select('tool').limit(LATEST_RUNS)
        : runsBy(db, [column, server]).select('tool').limit(LATEST_RUNS);
    const rows = await db.selectFrom(latest.as('latest')).select('tool').distinct().limit(MOST_NAMES).execute();
    for (const { tool } of rows) tools.add(tool);
  }
  return [...tools].sort();
}

/** Each has the name in its latest record. */
export async function listCallers(db: Db): Promise<{ id: string; name: string }[]> {
  const callers: { id: string; name: string }[] = [];
  for (const id of await valuesOf(db, 'caller_id')) {
    const row = await latestRun(db, 'caller_id', id);
    const caller: RunSummary['caller'] | undefined = row && JSON.parse(row.head).caller;
    callers.push({ id, name: caller?.name ?? caller?.email ?? id });
  }
  return callers.sort((a, b) => a.name.localeCompare(b.name));
}

/** The id of the caller that a person names as a list shows it, or by that id. */
export async function callerIdOf(db: Db, given: string): Promise<string> {
  const callers = await listCallers(db);
  const ids = callers.filter(({ name }) => name === given).map(({ id }) => id);
  if (callers.some(({ id }) => id === given)) return given;
  if (ids.length > 1)
    throw new PatchbayError('invalid_request', `Several callers are named "${given}". Give one of: ${ids.join(', ')}.`);
  return ids[0] ?? given;
}
