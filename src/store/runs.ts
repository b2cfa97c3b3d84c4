import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { parseJson } from '../base/exact-json.ts';
import type { Db } from './backend.ts';
import type { RunRecord, RunSummary } from './run-record.ts';
import { previewIn, SHORT_BODY, shortHead, wholeBody } from './run-row.ts';
import { newestFirst, type RunFilter, RunSlices } from './run-slices.ts';
import type { RunRow } from './tables.ts';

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
  'called_on',
  'head',
] as const;
/** A character takes up to three bytes. */
const BODY_IF_SHORT = sql<string>`case when octet_length(body) <= ${sql.lit(SHORT_BODY * 3)} then body else '{}' end`;

type Selected = Omit<RunRow, 'caller_id' | 'owner'>;

/** The first slices are small, so a page takes that many however long they take. */
const PAGE_BUDGET = { ms: 30, leastSlices: 4 };
const COUNT_BUDGET_MS = 3000;

/** Reads records. */
export class Runs {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  async get(id: string): Promise<RunRecord | undefined> {
    const row = await this.#db
      .selectFrom('runs')
      .select([...SUMMARY, 'body'])
      .where('id', '=', id)
      .executeTakeFirst();
    return row && toRecord(row);
  }

  /** Newest first. It answers quickly however many runs it would have to read, by giving `next` early. */
  async list(filter: RunFilter, { limit = 50, before }: { limit?: number; before?: string } = {}): Promise<RunPage> {
    const slices = new RunSlices(this.#db, filter, before);
    const deadline = performance.now() + PAGE_BUDGET.ms;
    const runs: RunSummary[] = [];
    for (let taken = 1; ; taken++, await setImmediate()) {
      const { queries, floor } = await slices.next();
      const wanted = limit + 1 - runs.length;
      const rows = await newestFirst(
        queries.map((query) => query.select([...SUMMARY, BODY_IF_SHORT.as('body')]).limit(wanted)),
      );
      runs.push(...rows.slice(0, wanted).map((row) => toSummary({ ...row, head: shortHead(row.head) })));
      if (runs.length > limit) return { runs: runs.slice(0, limit), next: runs[limit - 1]?.id ?? null };
      const isLate = taken >= PAGE_BUDGET.leastSlices && performance.now() > deadline;
      if (floor === undefined || isLate) return { runs, next: floor ?? null };
    }
  }

  /** How many match. With `more`, it ran out of time, and there are at least that many. */
  async count(filter: RunFilter): Promise<{ count: number; more: boolean }> {
    const slices = new RunSlices(this.#db, filter);
    const deadline = performance.now() + COUNT_BUDGET_MS;
    for (let count = 0; ; await setImmediate()) {
      const { queries, floor } = await slices.next();
      for (const query of queries) {
        const counted = query.clearOrderBy().select(sql<number>`count(*)`.as('count'));
        count += (await counted.executeTakeFirstOrThrow()).count;
      }
      if (floor === undefined || performance.now() > deadline) return { count, more: floor !== undefined };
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
        .select([...SUMMARY, 'body'])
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
}

function toSummary(row: Selected): RunSummary {
  const { id, server, tool, status, parent, conversation } = row;
  const { version, caller, client, ...rest } = parseJson(row.head);
  rest.argsPreview ??= previewIn(row.body);
  if (row.called_on) rest.calledOn = row.called_on;
  const times = { startedAt: new Date(row.started_at).toISOString(), durationMs: row.duration_ms };
  return { id, server, tool, version, status, ...times, caller, client, parent, conversation, error: null, ...rest };
}

function toRecord(row: Selected): RunRecord {
  const record: RunRecord = { ...toSummary(row), ...parseJson(wholeBody(row.body)) };
  for (const step of record.steps) {
    // Steps are stored with times as numbers and without empty fields, which is cheaper on every call.
    step.startedAt = new Date(step.startedAt).toISOString();
    step.error ??= null;
    if (step.status === 'running' && record.status === 'interrupted') step.status = 'interrupted';
  }
  return record;
}
