import { sql } from 'kysely';
import type { Db } from './backend.ts';
import { firstIdAt } from './run-id.ts';
import type { RunStatus } from './run-record.ts';
import { FRAME, HEAD } from './run-series.ts';
import { endOfTick, INDEXED, TICK_LENGTH, tickOf } from './run-ticks.ts';

export interface RunFilter {
  server?: string;
  tool?: string;
  status?: RunStatus;
  /** A caller's `id`. */
  caller?: string;
  parent?: string;
  conversation?: string;
  /** Milliseconds since 1970. */
  since?: number;
  until?: number;
  /** Text to find anywhere in the record, whatever its case. */
  search?: string;
}

const COLUMN_OF = {
  parent: 'parent',
  conversation: 'conversation',
  status: 'status',
  tool: 'tool',
  caller: 'caller_id',
  server: 'server',
} as const;
type Field = keyof typeof COLUMN_OF;
/** Their indexes hold one run for each tick. */
const BY_TICK: readonly Field[] = ['tool', 'caller', 'server'];

const SLICE_ROWS = 2000;
const MOST_TICKS = 64;

/** Walks the runs that match a filter, newest first, in slices small enough that calls are served between them. */
export class RunSlices {
  readonly #db: Db;
  readonly #filter: RunFilter;
  readonly #fields: Field[];
  /** The fields whose index holds every run that has them. */
  readonly #exact: Field[];
  readonly #byTick: Field[];
  readonly #oldest: string;
  #ceiling: string;
  /** A tick may hold one run or a thousand, so slices start small. */
  #ticks = 1;

  constructor(db: Db, filter: RunFilter, before = '~') {
    this.#db = db;
    this.#filter = filter;
    this.#fields = (Object.keys(COLUMN_OF) as Field[]).filter((field) => filter[field] !== undefined);
    this.#byTick = this.#fields.filter((field) => BY_TICK.includes(field));
    this.#exact = this.#fields.filter(
      (field) => !BY_TICK.includes(field) && (field !== 'status' || filter.status !== 'ok'),
    );
    this.#oldest = firstIdAt(filter.since ?? 0);
    const latest = filter.until === undefined ? before : firstIdAt(filter.until + 1);
    this.#ceiling = latest < before ? latest : before;
  }

  /** The query for the next slice's matches, and the id that it reaches down to, unless it is the last. */
  async next() {
    const slice = await (this.#exact.length === 0 && this.#byTick.length > 0 ? this.#nextTicks() : this.#nextRows());
    this.#ceiling = slice.floor ?? '';
    const { search } = this.#filter;
    return search ? { ...slice, matches: slice.matches.where(contains(search)) } : slice;
  }

  async #nextRows() {
    const within = (fields: Field[]) => this.#having(fields).where('id', '<', this.#ceiling);
    const answeredByIndex =
      this.#fields.length === this.#exact.length && this.#fields.length <= 1 && !this.#filter.search;
    const indexes = this.#exact.length > 0 ? this.#exact.map((field) => within([field])) : [within([])];
    const floor = answeredByIndex
      ? undefined
      : await floorOf(indexes.map((index) => index.where('id', '>=', this.#oldest)));
    return { floor, matches: within(this.#fields).where('id', '>=', floor ?? this.#oldest) };
  }

  async #nextTicks() {
    // The run that stands for a tick may be on either side of a bound that falls inside it.
    const top = this.#ceiling.length > TICK_LENGTH ? endOfTick(tickOf(this.#ceiling)) : this.#ceiling;
    const leaders = (fields: Field[], floor: string) =>
      this.#having(fields).where(INDEXED).where('id', '<', top).where('id', '>=', tickOf(floor));
    let floor =
      this.#byTick.length > 1 ? await floorOf(this.#byTick.map((field) => leaders([field], this.#oldest))) : undefined;
    const last = await leaders(this.#byTick, floor ?? this.#oldest)
      .select('id')
      .limit(1)
      .offset(this.#ticks - 1)
      .executeTakeFirst();
    floor = last?.id ?? floor;
    this.#ticks = Math.min(this.#ticks * 4, MOST_TICKS);
    const ticks = leaders(this.#byTick, floor ?? this.#oldest)
      .clearOrderBy()
      .select(sql<string>`substr(id, 1, ${sql.lit(TICK_LENGTH)})`.as('tick'))
      .distinct();
    // The cross join, and `|| ''` on the bounds, keep the database to reading just those ticks.
    const runs = this.#db.selectFrom(ticks.as('ticks')).crossJoin('runs') as unknown as RunQuery;
    const inTicks = sql<boolean>`id >= tick and id < tick || '~' and id || '' < ${this.#ceiling} and id || '' >= ${this.#oldest}`;
    return { floor: floor && tickOf(floor), matches: this.#having(this.#fields, runs).where(inTicks) };
  }

  #having(fields: Field[], runs: RunQuery = allRuns(this.#db)): RunQuery {
    let query = runs.orderBy('id', 'desc');
    for (const field of fields) query = query.where(COLUMN_OF[field], '=', this.#filter[field] as RunStatus);
    return fields.includes('status') && this.#filter.status !== 'ok' ? query.where(NOT_OK) : query;
  }
}

const allRuns = (db: Db) => db.selectFrom('runs');
type RunQuery = ReturnType<typeof allRuns>;

/** The oldest id that one slice may reach. The rarest of the filters decides, since the database walks its index. */
async function floorOf(indexes: RunQuery[]): Promise<string | undefined> {
  let floor: string | undefined;
  for (const index of indexes) {
    const row = await index.select('id').limit(1).offset(SLICE_ROWS).executeTakeFirst();
    if (!row) return undefined;
    if (floor === undefined || row.id < floor) floor = row.id;
  }
  return floor;
}

/** Spelt out, so that the database can tell that the partial index on `status` applies. */
export const NOT_OK = sql<boolean>`status <> 'ok'`;

function contains(text: string) {
  const pattern = `%${JSON.stringify(text).slice(1, -1).replace(/[!%_]/g, '!$&')}%`;
  // Both databases lower only ASCII in the stored text, so the pattern must be lowered no further.
  const lowered = pattern.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return sql<boolean>`lower(id || ' ' || tool || ${HEAD} || coalesce(${FRAME}, '') || body) like ${lowered} escape '!'`;
}
