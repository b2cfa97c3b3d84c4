import { sql } from 'kysely';
import { tickOf } from './run-ticks.ts';
import type { NewRunRow } from './tables.ts';

// The calls of a busy client differ only in their ids, times and bodies. Such a series is inserted with the rest bound
// once, and only its newest run holds the head, which is a third of a small record. The others name that run in
// `head_of`. Runs are removed oldest first, so none outlives the holder of its head.

/** A run's head, whichever row holds it. */
export const HEAD = sql<string>`case when head_of is null then head
  else (select holder.head from runs as holder where holder.id = runs.head_of) end`;

/** The newest of the rows, if they are a series. */
export function holderOf(rows: readonly NewRunRow[]): NewRunRow | undefined {
  let [holder] = rows;
  if (!holder || rows.length === 1) return undefined;
  const tick = tickOf(holder.id);
  for (const row of rows) {
    if (!row.settled || !areAlike(row, holder) || !row.id.startsWith(tick)) return undefined;
    if (row.id > holder.id) holder = row;
  }
  return holder;
}

const areAlike = (a: NewRunRow, b: NewRunRow): boolean =>
  a.head === b.head &&
  a.server === b.server &&
  a.tool === b.tool &&
  a.status === b.status &&
  a.caller_id === b.caller_id &&
  a.parent === b.parent &&
  a.conversation === b.conversation;
