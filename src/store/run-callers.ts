import { PatchbayError } from '../base/errors.ts';
import type { Db } from './backend.ts';
import type { RunSummary } from './run-record.ts';
import { HEAD } from './run-series.ts';
import { INDEXED } from './run-ticks.ts';

const MOST_CALLERS = 500;

/** Those who have records, for the list's filter. It steps through the index from one caller to the next. */
export async function listCallers(db: Db): Promise<{ id: string; name: string }[]> {
  const callers: { id: string; name: string }[] = [];
  while (callers.length < MOST_CALLERS) {
    const after = callers.at(-1)?.id ?? '';
    const row = await db
      .selectFrom('runs')
      .select(['caller_id', HEAD.as('head')])
      .where(INDEXED)
      .where('caller_id', '>', after)
      .orderBy('caller_id')
      .limit(1)
      .executeTakeFirst();
    if (!row) break;
    const { caller }: Pick<RunSummary, 'caller'> = JSON.parse(row.head);
    callers.push({ id: row.caller_id, name: caller.name ?? caller.email ?? row.caller_id });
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
