import { setImmediate } from 'node:timers/promises';
import { sql } from 'kysely';
import { previewIn, SHORT_BODY } from './args-preview.ts';
import type { Db } from './backend.ts';
import { withFrame } from './body-frame.ts';
import type { RunRecord, RunSummary } from './run-record.ts';
import { FRAME, HEAD } from './run-series.ts';
import { type RunFilter, RunSlices } from './run-slices.ts';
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
  HEAD.as('head'),
  FRAME.as('frame'),
] as const;
/** A character takes up to three bytes. */
const BODY_IF_SHORT = sql<string>`case when octet_length(body) <= ${sql.lit(SHORT_BODY * 3)} then body else '{}' end`;

type Selected = Omit<RunRow, 'caller_id' | 'owner'>;

const PAGE_BUDGET_MS = 30;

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
    const deadline = performance.now() + PAGE_BUDGET_MS;
    const runs: RunSummary[] = [];
    for (; ; await setImmediate()) {
      const { matches, floor } = await slices.next();
      const rows = await matches
        .select([...SUMMARY, BODY_IF_SHORT.as('body')])
        .limit(limit + 1 - runs.length)
        .execute();
      runs.push(...rows.map(toSummary));
      if (runs.length > limit) return { runs: runs.slice(0, limit), next: runs[limit - 1]?.id ?? null };
      if (floor === undefined || performance.now() > deadline) return { runs, next: floor ?? null };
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
  const { version, caller, client, ...rest } = JSON.parse(row.head);
  rest.argsPreview ??= previewIn(withFrame(row.body, row.frame));
  const times = { startedAt: new Date(row.started_at).toISOString(), durationMs: row.duration_ms };
  return { id, server, tool, version, status, ...times, caller, client, parent, conversation, error: null, ...rest };
}

function toRecord(row: Selected): RunRecord {
  const record: RunRecord = { ...toSummary(row), ...JSON.parse(withFrame(row.body, row.frame)) };
  for (const step of record.steps) {
    // Steps are stored with times as numbers and without empty fields, which is cheaper on every call.
    step.startedAt = new Date(step.startedAt).toISOString();
    step.error ??= null;
    if (step.status === 'running' && record.status === 'interrupted') step.status = 'interrupted';
  }
  return record;
}
