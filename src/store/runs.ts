import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import type { Db } from './backend.ts';
import { firstIdAt } from './run-id.ts';
import type { RunRecord, RunStatus, RunSummary } from './run-record.ts';
import type { RunRow } from './tables.ts';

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

export interface RunPage {
  runs: RunSummary[];
  /** Pass it as `before` for older runs. A page may be short, or empty, and still have more after it. */
  next: string | null;
}

const SUMMARY = [
  'id',
  'server',
  'tool',
  'status',
  'started_at',
  'duration_ms',
  'parent',
  'conversation',
  'head',
] as const;
const COLUMN_OF = {
  parent: 'parent',
  conversation: 'conversation',
  status: 'status',
  tool: 'tool',
  caller: 'caller_id',
  server: 'server',
} as const;
type Field = keyof typeof COLUMN_OF;

/** A filter that no index answers reads the runs a slice at a time, so that calls are served between slices. */
const SLICE_ROWS = 2000;
const PAGE_BUDGET_MS = 30;

/** Reads records. */
export class Runs {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  async get(id: string): Promise<RunRecord | undefined> {
    const row = await this.#db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst();
    return row && toRecord(row);
  }

  /** Newest first. It answers quickly however many runs it would have to read, by giving `next` early. */
  async list(filter: RunFilter, { limit = 50, before }: { limit?: number; before?: string } = {}): Promise<RunPage> {
    const fields = (Object.keys(COLUMN_OF) as Field[]).filter((field) => filter[field] !== undefined);
    const indexed = fields.filter((field) => field !== 'status' || filter.status !== 'ok');
    const scans = fields.length > 1 || fields.length > indexed.length || !!filter.search;
    const deadline = performance.now() + PAGE_BUDGET_MS;
    const runs: RunSummary[] = [];
    for (let cursor = before; ; await setImmediate()) {
      const floor = scans ? await this.#sliceFloor(filter, indexed, cursor) : undefined;
      let query = this.#matching(filter, fields, cursor).select(SUMMARY);
      if (floor !== undefined) query = query.where('id', '>=', floor);
      if (filter.search) query = query.where(contains(filter.search));
      runs.push(...(await query.limit(limit + 1 - runs.length).execute()).map(toSummary));
      if (runs.length > limit) return { runs: runs.slice(0, limit), next: runs[limit - 1]?.id ?? null };
      if (floor === undefined || performance.now() > deadline) return { runs, next: floor ?? null };
      cursor = floor;
    }
  }

  /** Every match, newest first. */
  async *summaries(filter: RunFilter, pageSize = 200): AsyncGenerator<RunSummary> {
    for (let before: string | undefined; ; ) {
      const page = await this.list(filter, { limit: pageSize, before });
      yield* page.runs;
      if (page.next === null) return;
      before = page.next;
    }
  }

  /** Every record, oldest first, holding only a few in memory. */
  async *all(): AsyncGenerator<RunRecord> {
    for (let after = '', pageSize = 1; ; ) {
      const rows = await this.#db
        .selectFrom('runs')
        .selectAll()
        .where('id', '>', after)
        .orderBy('id')
        .limit(pageSize)
        .execute();
      if (rows.length === 0) return;
      for (const row of rows) yield toRecord(row);
      after = rows.at(-1)?.id ?? after;
      pageSize = rows.some((row) => row.body.length > 1e6) ? 4 : Math.min(pageSize * 2, 64);
    }
  }

  /** The oldest id that one slice may reach: the rarest of the filters decides, since the database walks its index. */
  async #sliceFloor(filter: RunFilter, indexed: Field[], before: string | undefined): Promise<string | undefined> {
    let floor: string | undefined;
    for (const fields of indexed.length > 0 ? indexed.map((field) => [field]) : [[]]) {
      const row = await this.#matching(filter, fields, before)
        .select('id')
        .limit(1)
        .offset(SLICE_ROWS)
        .executeTakeFirst();
      if (!row) return undefined;
      if (floor === undefined || row.id < floor) floor = row.id;
    }
    return floor;
  }

  #matching(filter: RunFilter, fields: Field[], before: string | undefined) {
    let query = this.#db.selectFrom('runs').orderBy('id', 'desc');
    for (const field of fields) query = query.where(COLUMN_OF[field], '=', filter[field] as RunStatus);
    if (fields.includes('status') && filter.status !== 'ok') query = query.where(NOT_OK);
    const ceilings = [before, filter.until === undefined ? undefined : firstIdAt(filter.until + 1)];
    const [ceiling] = ceilings.filter((id) => id !== undefined).sort();
    if (ceiling !== undefined) query = query.where('id', '<', ceiling);
    if (filter.since !== undefined) query = query.where('id', '>=', firstIdAt(filter.since));
    return query;
  }
}

/** Spelt out, so that the database can tell that the partial index on `status` applies. */
export const NOT_OK = sql<boolean>`status <> 'ok'`;

function contains(text: string) {
  const pattern = `%${JSON.stringify(text).slice(1, -1).replace(/[!%_]/g, '!$&')}%`;
  // Both databases lower only ASCII in the stored text, so the pattern must be lowered no further.
  const lowered = pattern.replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return sql<boolean>`lower(id || ' ' || tool || head || body) like ${lowered} escape '!'`;
}

function toSummary(row: Pick<RunRow, (typeof SUMMARY)[number]>): RunSummary {
  const { id, server, tool, status, parent, conversation } = row;
  const { version, caller, client, ...rest } = JSON.parse(row.head);
  const times = { startedAt: new Date(row.started_at).toISOString(), durationMs: row.duration_ms };
  return { id, server, tool, version, status, ...times, caller, client, parent, conversation, ...rest };
}

function toRecord(row: RunRow): RunRecord {
  const record: RunRecord = { ...toSummary(row), ...JSON.parse(row.body) };
  for (const step of record.steps) {
    // Steps are stored with times as numbers and without empty fields, which is cheaper on every call.
    step.startedAt = new Date(step.startedAt).toISOString();
    step.error ??= null;
    if (step.status === 'running' && record.status === 'interrupted') step.status = 'interrupted';
  }
  return record;
}
