import { sql } from 'kysely';
import type { Db } from './backend.ts';
import { firstIdAt } from './run-id.ts';
import type { RunStatus } from './run-record.ts';
import { RunSearch, SEARCHED } from './run-search.ts';
import { endOfTick, INDEXED, TICK_LENGTH, tickOf } from './run-ticks.ts';

export interface RunFilter {
  /** The server that ran the tool, or the one that was called and includes it. */
  server?: string;
  tool?: string;
  /** One, or any of several. */
  status?: RunStatus | readonly RunStatus[];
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

type Column = 'parent' | 'conversation' | 'status' | 'tool' | 'caller_id' | 'server' | 'called_on';
/** One way to match a filter: a value for each of some columns. */
type Branch = [column: Column, value: string][];

/** Their indexes hold one run for each tick. */
const BY_TICK: readonly Column[] = ['tool', 'caller_id', 'server'];

const SLICE_ROWS = 2000;
const MOST_TICKS = 64;
const SEARCHED_AT_ONCE = { rows: 1000, bytes: 4 * 2 ** 20 };

/** Spelt out, so that the database can tell that the partial index on `status` applies. */
export const NOT_OK = sql<boolean>`status <> 'ok'`;

const allRuns = (db: Db) => db.selectFrom('runs');
type RunQuery = ReturnType<typeof allRuns>;

export interface Slice {
  /** The id that it reaches down to, unless it is the last. */
  floor: string | undefined;
  /** Together they give its matches, each once. Each is ordered newest first. */
  queries: RunQuery[];
}

/** How far down one branch could go in a slice, and its query for any floor from there up. */
interface Reach {
  floor: string | undefined;
  downTo(floor: string): RunQuery;
}

/** Walks the runs that match a filter, newest first, in slices small enough that calls are served between them. */
export class RunSlices {
  readonly #db: Db;
  readonly #branches: Branch[];
  readonly #search: RunSearch | undefined;
  readonly #oldest: string;
  #ceiling: string;
  /** A tick may hold one run or a thousand, so slices start small. */
  #ticks = 1;

  constructor(db: Db, filter: RunFilter, before = '~') {
    this.#db = db;
    this.#branches = branchesOf(filter);
    this.#search = filter.search ? new RunSearch(filter.search) : undefined;
    this.#oldest = firstIdAt(filter.since ?? 0);
    const latest = filter.until === undefined ? before : firstIdAt(filter.until + 1);
    this.#ceiling = latest < before ? latest : before;
  }

  async next(): Promise<Slice> {
    const parts: Reach[] = [];
    for (const branch of this.#branches) {
      const byTick = branch.filter(([column]) => BY_TICK.includes(column));
      const exact = branch.filter(([column, value]) => !BY_TICK.includes(column) && !isOk(column, value));
      parts.push(await (byTick.length && !exact.length ? this.#ofTicks(branch, byTick) : this.#ofRows(branch, exact)));
    }
    this.#ticks = Math.min(this.#ticks * 4, MOST_TICKS);
    const floor = newest(parts.map((part) => part.floor));
    const queries = parts.map((part) => part.downTo(newest([floor, this.#oldest]) ?? ''));
    const slice = this.#search ? await this.#searched({ floor, queries }, this.#search) : { floor, queries };
    this.#ceiling = slice.floor ?? '';
    return slice;
  }

  /** `exact` are the columns whose index holds every run that has the value. */
  async #ofRows(branch: Branch, exact: Branch): Promise<Reach> {
    const within = (values: Branch) => this.#having(values).where('id', '<', this.#ceiling);
    const indexes = exact.length > 0 ? exact.map((value) => within([value])) : [within([])];
    const floor = await floorOf(indexes.map((index) => index.where('id', '>=', this.#oldest)));
    return { floor, downTo: (bottom) => within(branch).where('id', '>=', bottom) };
  }

  async #ofTicks(branch: Branch, byTick: Branch): Promise<Reach> {
    // The run that stands for a tick may be on either side of a bound that falls inside it.
    const top = this.#ceiling.length > TICK_LENGTH ? endOfTick(tickOf(this.#ceiling)) : this.#ceiling;
    const leaders = (values: Branch, floor: string) =>
      this.#having(values).where(INDEXED).where('id', '<', top).where('id', '>=', tickOf(floor));
    let floor = byTick.length > 1 ? await floorOf(byTick.map((value) => leaders([value], this.#oldest))) : undefined;
    const found = await leaders(byTick, floor ?? this.#oldest)
      .select('id')
      .limit(this.#ticks)
      .execute();
    floor = found[this.#ticks - 1]?.id ?? floor;
    const ceiling = this.#ceiling;
    const downTo = (bottom: string): RunQuery => {
      const ranges = [...new Set(found.map(({ id }) => tickOf(id)))].map((tick) => {
        const from = newest([tick, bottom]);
        const [to] = [endOfTick(tick), ceiling].sort();
        return sql`(id >= ${from} and id < ${to})`;
      });
      const inTicks = sql<boolean>`(${ranges.length > 0 ? sql.join(ranges, sql` or `) : sql`false`})`;
      // Ordered by the plain id, the database might walk that whole index instead of reading just these ticks.
      return this.#having(branch).where(inTicks).clearOrderBy().orderBy(sql`id || ''`, 'desc');
    };
    return { floor: floor && tickOf(floor), downTo };
  }

  /** Narrows a slice to as much text as can be searched at once, and then to the runs that hold what is sought. */
  async #searched({ floor, queries }: Slice, search: RunSearch): Promise<Slice> {
    const size = sql<number>`octet_length(head) + octet_length(body)`.as('size');
    const sized = queries.map((query) => query.select(['id', size]).limit(SEARCHED_AT_ONCE.rows + 1));
    const rows = await newestFirst(sized);
    const ids: string[] = [];
    for (let bytes = 0; ids.length < SEARCHED_AT_ONCE.rows && bytes < SEARCHED_AT_ONCE.bytes; ) {
      const row = rows[ids.length];
      if (!row) break;
      ids.push(row.id);
      bytes += row.size;
    }
    if (ids.length === 0) return { floor, queries: [] };
    const among = (some: string[]) => this.#having([]).where('id', 'in', some);
    const candidates = await among(ids)
      .select(['id', SEARCHED.as('text')])
      .where(search.mayMatch)
      .execute();
    const found = candidates.filter(({ text }) => search.matches(text)).map(({ id }) => id);
    return { floor: ids.length < rows.length ? ids.at(-1) : floor, queries: found.length > 0 ? [among(found)] : [] };
  }

  #having(values: Branch): RunQuery {
    let query = allRuns(this.#db).orderBy('id', 'desc');
    for (const [column, value] of values) {
      query = query.where(column, '=', value);
      if (column === 'status' && value !== 'ok') query = query.where(NOT_OK);
    }
    return query;
  }
}

export async function newestFirst<Row extends { id: string }>(
  queries: { execute(): Promise<Row[]> }[],
): Promise<Row[]> {
  const parts: Row[][] = [];
  for (const query of queries) parts.push(await query.execute());
  return parts.flat().sort((a, b) => (a.id < b.id ? 1 : -1));
}

/** The database walks an index well only for one value, so each choice in a filter is walked apart. */
function branchesOf({ server, status, tool, caller, parent, conversation }: RunFilter): Branch[] {
  const statuses = status === undefined ? [undefined] : [...new Set([status].flat())];
  const servers = server === undefined ? [{}] : [{ server }, { called_on: server }];
  return statuses.flatMap((status) =>
    servers.map((place) => {
      const values = { parent, conversation, status, tool, caller_id: caller, ...place };
      return Object.entries(values).filter(([, value]) => value !== undefined) as Branch;
    }),
  );
}

const isOk = (column: Column, value: string): boolean => column === 'status' && value === 'ok';

const newest = (ids: (string | undefined)[]): string | undefined =>
  ids
    .filter((id) => id !== undefined)
    .sort()
    .at(-1);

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
