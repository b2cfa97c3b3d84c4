import { sql } from 'kysely';
import type { RunRow } from './tables.ts';

// Indexing every run by server, tool and caller would cost a third of its commit. So time is cut into ticks of 36 ms,
// which are the start of an id, and of the runs in one tick that share all three only one is indexed. The rest
// `follow` it: a filter finds ticks in the indexes, and then reads those ticks. When the indexed run is deleted, by
// whatever program, a trigger puts another in its place (migrations/whole-runs.ts).

export const TICK_LENGTH = 8;

export const tickOf = (id: string): string => id.slice(0, TICK_LENGTH);

/** Sorts after every id in the tick. */
export const endOfTick = (tick: string): string => `${tick}~`;

/** Spelt out, so that the database can tell that the partial indexes apply. */
export const INDEXED = sql<boolean>`follows = 0`;

/** Long enough for a tick's runs to end, and too short for one of them to be deleted meanwhile. */
const REMEMBERED_MS = 200;

/** The runs that one writer has lately indexed. Forgetting one is always safe: it only means that another is indexed. */
export class TickLeaders {
  readonly #committed = new Set<string>();
  #since = 0;

  /** Marks the rows that can stay out of the indexes, and gives the function to call once they are all committed. */
  mark(rows: readonly RunRow[]): () => void {
    const now = performance.now();
    if (now - this.#since > REMEMBERED_MS) {
      this.#committed.clear();
      this.#since = now;
    }
    const leading = new Set<string>();
    let last: RunRow | undefined;
    for (const row of rows) {
      row.follows = 0;
      // An unfinished run may outlast the rest of its tick. Its later rows keep this first mark.
      if (row.duration_ms === null) continue;
      const key =
        last && inOneLane(last, row) ? undefined : `${tickOf(row.id)} ${row.server} ${row.caller_id} ${row.tool}`;
      if (key === undefined || this.#committed.has(key) || leading.has(key)) row.follows = 1;
      else leading.add(key);
      last = row;
    }
    return () => {
      for (const key of leading) this.#committed.add(key);
    };
  }
}

const inOneLane = (a: RunRow, b: RunRow): boolean =>
  a.tool === b.tool && a.caller_id === b.caller_id && a.server === b.server && tickOf(a.id) === tickOf(b.id);
