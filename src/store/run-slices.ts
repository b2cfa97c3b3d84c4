import { sql } from 'kysely';
import { type Db, isSqlite } from './backend.ts';
import { firstIdAt } from './run-id.ts';
import type { RunStatus } from './run-record.ts';
import { RunSearch, SEARCHED } from './run-search.ts';
import {
  hasCurrentSpans,
  type IdRange,
  isSpanColumn,
  rangesWith,
  type SpanColumn,
  type SpanValues,
} from './run-spans.ts';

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
  /** The id of whoever searches, unless an admin does. Other callers' personal runs are not looked into. */
  searcher?: string;
}

type Column = 'parent' | 'conversation' | 'status' | 'tool' | 'caller_id' | 'server' | 'called_on';
type Condition = [column: Column, value: string];
/** One way to match a filter: a value for each of some columns. */
type Branch = Condition[];

const SLICE_ROWS = 2000;
const SLICE_SPANS = 3;
/** Reading runs is far quicker than adding them to the spans, so after an upgrade a list leaves that to the server. */
const MOST_ADDED_TO_SPANS = 20_000;
const SEARCHED_AT_ONCE = { rows: 1000, bytes: 4 * 2 ** 20 };
/** A whole slice of rows this small can be searched at once. */
const SMALL_ROW_BYTES = 2048;

/** Spelt out, so that the database can tell that the partial index on `status` applies. */
export const NOT_OK = sql<boolean>`status <> 'ok'`;

const ONLY_IN_SPANS: Column[] = ['server', 'tool', 'caller_id'];

const hasIndex = (db: Db, [column, value]: Condition): boolean =>
  column === 'status' ? value !== 'ok' : !(isSqlite(db) && ONLY_IN_SPANS.includes(column));

const allRuns = (db: Db) => db.selectFrom('runs').orderBy('id', 'desc');
type RunQuery = ReturnType<typeof allRuns>;

/** The runs with one value, if one is given, read in the order of that column's index. */
export function runsBy(
  db: Db,
  by: Condition | undefined,
  { from = '', before = '~', oldestFirst = false } = {},
): RunQuery {
  const direction = oldestFirst ? 'asc' : 'desc';
  const runs = db.selectFrom('runs').where('id', '>=', from).where('id', '<', before);
  if (!by) return runs.orderBy('id', direction);
  const [column, value] = by;
  // Given `=`, PostgreSQL drops the column from the order, and may then walk all newer ids to reach a value that was
  // once common, such as a revoked key. Given a list, it must use the column's index.
  return runs
    .where(column, 'in', [value, value])
    .where(column === 'status' ? NOT_OK : sql<boolean>`${sql.ref(column)} is not null`)
    .orderBy(column, direction)
    .orderBy('id', direction);
}

/**
 * As `runsBy`, for a column that the embedded store has spans for and no index. There it gives only the runs in the
 * first span that has any, and `ids` says how far that reaches. The spans must be up to date.
 */
export async function firstRunsBy(
  db: Db,
  [column, value]: [SpanColumn, string],
  { from = '', before = '~', oldestFirst = false } = {},
): Promise<{ runs: RunQuery; ids: IdRange } | undefined> {
  if (!isSqlite(db)) return { runs: runsBy(db, [column, value], { from, before, oldestFirst }), ids: { from, before } };
  const [ids] = await rangesWith(db, { [column]: value }, { from, before, oldestFirst });
  return ids && { runs: runsBy(db, undefined, { ...ids, oldestFirst }).where(column, '=', value), ids };
}

export interface Slice {
  /** The id that it reaches down to, unless it is the last. */
  floor: string | undefined;
  /** Together they give its matches, each once. Each is ordered newest first. */
  queries: RunQuery[];
}

/** How one branch is read in a slice, and the id that it could reach down to, unless that is its end. */
interface Scan {
  /** The value whose index is read. */
  by?: Condition;
  /** Or the only ids that need reading. */
  ranges?: IdRange[];
  floor: string | undefined;
}

/** Walks the runs that match a filter, newest first, in slices small enough that calls are served between them. */
export class RunSlices {
  readonly #db: Db;
  readonly #branches: Branch[];
  readonly #search: RunSearch | undefined;
  readonly #oldest: string;
  #ceiling: string;
  #hasSpans: boolean | undefined;

  constructor(db: Db, filter: RunFilter, before = '~') {
    this.#db = db;
    this.#branches = branchesOf(filter);
    this.#search = filter.search ? new RunSearch(db, filter.search, filter.searcher) : undefined;
    this.#oldest = firstIdAt(filter.since ?? 0);
    const latest = filter.until === undefined ? before : firstIdAt(filter.until + 1);
    this.#ceiling = latest < before ? latest : before;
  }

  async next(): Promise<Slice> {
    const scans: [Branch, Scan][] = [];
    for (const branch of this.#branches) scans.push([branch, await this.#scanOf(branch)]);
    const floor = newest(scans.map(([, scan]) => scan.floor));
    const queries = scans.flatMap(([branch, scan]) => this.#matching(branch, scan, floor ?? this.#oldest));
    const slice = this.#search ? await this.#searched({ floor, queries }, this.#search) : { floor, queries };
    this.#ceiling = slice.floor ?? '';
    return slice;
  }

  /** Chooses the way to read a branch that reaches furthest back, which is that of its rarest values. */
  async #scanOf(branch: Branch): Promise<Scan> {
    const inSpans = isSqlite(this.#db) ? branch.filter(([column]) => isSpanColumn(column)) : [];
    const indexed = branch.filter((by) => hasIndex(this.#db, by));
    const left = { from: this.#oldest, before: this.#ceiling };
    let best: Scan | undefined;
    for (const by of indexed) {
      const floor = await this.#floorOf(by, left);
      if (floor === undefined) return { by, floor };
      if (!best?.floor || floor < best.floor) best = { by, floor };
    }
    const isIndexExact = branch.length === 1 && indexed.length === 1;
    if (inSpans.length > 0 && !isIndexExact) {
      this.#hasSpans ??= await hasCurrentSpans(this.#db, MOST_ADDED_TO_SPANS);
      const scan = this.#hasSpans ? await this.#spanScan(Object.fromEntries(inSpans), left) : undefined;
      if (scan && (!best?.floor || (scan.floor ?? '') < best.floor)) best = scan;
    }
    return best ?? { floor: await this.#floorOf(undefined, left) };
  }

  async #floorOf(by: Condition | undefined, range: IdRange): Promise<string | undefined> {
    const runs = runsBy(this.#db, by, range);
    return (await runs.select('id').limit(1).offset(SLICE_ROWS).executeTakeFirst())?.id;
  }

  async #spanScan(values: SpanValues, left: IdRange): Promise<Scan> {
    const ranges = await rangesWith(this.#db, values, { ...left, limit: SLICE_SPANS });
    for (const range of ranges) {
      // Late runs may have made a span too long for one slice.
      const floor = await this.#floorOf(undefined, range);
      if (floor !== undefined) return { ranges, floor };
    }
    const floor = ranges[SLICE_SPANS - 1]?.from;
    return { ranges, floor: floor === left.from ? undefined : floor };
  }

  #matching(branch: Branch, { by, ranges = [{ from: '', before: this.#ceiling }] }: Scan, floor: string): RunQuery[] {
    const reached = ranges.filter(({ before }) => before > floor);
    return reached.map(({ from, before }) => {
      let query = runsBy(this.#db, by, { from: from > floor ? from : floor, before });
      // Written as expressions, the other columns have no index, so the database cannot choose a worse one.
      for (const [column, value] of branch.filter((condition) => condition !== by))
        query = query.where(sql`${sql.ref(column)} || ''`, '=', value);
      return query;
    });
  }

  /** Narrows a slice to as much text as can be searched at once, and then to the runs that hold what is sought. */
  async #searched({ floor, queries }: Slice, search: RunSearch): Promise<Slice> {
    const size = sql<number>`octet_length(head) + octet_length(body)`;
    const isLeft = sql<boolean>`case when ${size} > ${sql.lit(SMALL_ROW_BYTES)} then true else ${search.mayMatch} end`;
    // Rows are read faster in the order in which they were stored.
    const sized = queries.map((query) =>
      query
        .clearOrderBy()
        .where(isLeft)
        .select(['id', size.as('size')]),
    );
    const rows = await newestFirst(sized);
    const ids: string[] = [];
    for (let bytes = 0; ids.length < SEARCHED_AT_ONCE.rows && bytes < SEARCHED_AT_ONCE.bytes; ) {
      const row = rows[ids.length];
      if (!row) break;
      ids.push(row.id);
      bytes += row.size;
    }
    if (ids.length === 0) return { floor, queries: [] };
    const among = (some: string[]) => allRuns(this.#db).where('id', 'in', some);
    const candidates = await among(ids)
      .select(['id', SEARCHED.as('text')])
      .where(search.mayMatch)
      .execute();
    const found = candidates.filter(({ text }) => search.matches(text)).map(({ id }) => id);
    return { floor: ids.length < rows.length ? ids.at(-1) : floor, queries: found.length > 0 ? [among(found)] : [] };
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

const newest = (ids: (string | undefined)[]): string | undefined =>
  ids
    .filter((id) => id !== undefined)
    .sort()
    .at(-1);
