import { sql } from 'kysely';
import { SHORT_BODY } from './args-preview.ts';
import { tickOf } from './run-ticks.ts';
import type { NewRunRow } from './tables.ts';

// The calls of a busy client differ only in their ids, their times and a little of their bodies. Such a series is
// inserted with the rest bound once, and only its newest run holds the head and the bodies' frame (body-frame.ts). The
// others name it as their `holder`. Runs are removed oldest first, so none outlives its holder.

const held = <Value>(column: 'head' | 'frame') => sql<Value>`case when holder is null then ${sql.ref(column)}
  else (select newest.${sql.ref(column)} from runs as newest where newest.id = runs.holder) end`;

/** A run's head and frame, whichever row holds them. */
export const HEAD = held<string>('head');
export const FRAME = held<string | null>('frame');

/** The newest of the rows, if they are a series. */
export function holderOf(rows: readonly NewRunRow[]): NewRunRow | undefined {
  let [holder] = rows;
  if (!holder || rows.length === 1) return undefined;
  const tick = tickOf(holder.id);
  for (const row of rows) {
    if (!row.settled || row.body.length > SHORT_BODY || !areAlike(row, holder) || !row.id.startsWith(tick))
      return undefined;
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
