import type { CompiledQuery } from 'kysely';
import type { PatchbayError } from '../base/errors.ts';
import type { Db } from './backend.ts';
import { storeError } from './store-error.ts';
import type { RunRow } from './tables.ts';

const ROWS_PER_STATEMENT = 64;
const RETRY_MS = 1000;
const PROBE_MS = 200;
const CHANGING = ['status', 'duration_ms', 'owner', 'head', 'body'] as const;
const COLUMNS = ['id', 'server', 'tool', 'started_at', 'caller_id', 'parent', 'conversation', ...CHANGING] as const;
const BLANK_ROW = Object.fromEntries(COLUMNS.map((column) => [column, ''])) as unknown as RunRow;

/** Gathers the records of one event-loop turn and commits them together, which costs a fraction of one commit each. */
export class RunWriter {
  /** Why the last commit failed, until a probe succeeds. */
  failure: PatchbayError | undefined;
  readonly #db: Db;
  readonly #probe: () => Promise<void>;
  readonly #statements: CompiledQuery[] = [];
  #rows = new Map<string, RunRow>();
  #next: Promise<void> | undefined;
  #previous: Promise<unknown> = Promise.resolve();
  #probeTimer: NodeJS.Timeout | undefined;
  #closed = false;

  /** `probe` writes something, to find out whether a failure is over. */
  constructor(db: Db, probe: () => Promise<void>) {
    this.#db = db;
    this.#probe = probe;
  }

  /** How many records wait for a commit to begin. */
  get backlog(): number {
    return this.#rows.size;
  }

  /** Resolves once the row is committed. A later row with the same id replaces it. */
  save(row: RunRow): Promise<void> {
    this.#rows.set(row.id, row);
    this.#next ??= this.#commitSoon();
    return this.#next;
  }

  /** For the end of a run that is stored as `running`: it must not stay so once the store is back. */
  saveEventually(row: RunRow): void {
    const retry = (): void => void (this.#closed || this.save(row).catch(() => this.saveEventually(row)));
    setTimeout(retry, RETRY_MS).unref();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#probeTimer);
    await this.#previous;
  }

  #commitSoon(): Promise<void> {
    // One commit at a time keeps a run's rows in order, and lets batches grow when the database is slow.
    const commit = this.#previous.then(() => new Promise(setImmediate)).then(() => this.#commit());
    this.#previous = commit.catch(() => {});
    return commit;
  }

  async #commit(): Promise<void> {
    const rows = [...this.#rows.values()];
    this.#rows = new Map();
    this.#next = undefined;
    try {
      for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
        const chunk = rows.slice(start, start + ROWS_PER_STATEMENT);
        const parameters: unknown[] = [];
        for (const row of chunk) for (const column of COLUMNS) parameters.push(row[column]);
        await this.#db.executeQuery({ ...this.#statementFor(chunk.length), parameters });
      }
    } catch (error) {
      this.failure = storeError(error, 'record the call');
      this.#probeSoon();
      throw this.failure;
    }
  }

  /** No later commit can tell: a process that is not ready gets no calls, and a small record may fit on a full disk. */
  #probeSoon(): void {
    if (this.#probeTimer || this.#closed || !this.failure) return;
    this.#probeTimer = setTimeout(async () => {
      await this.#probe().then(
        () => {
          this.failure = undefined;
        },
        () => {},
      );
      this.#probeTimer = undefined;
      this.#probeSoon();
    }, PROBE_MS).unref();
  }

  #statementFor(rowCount: number): CompiledQuery {
    this.#statements[rowCount] ??= this.#db
      .insertInto('runs')
      .values(new Array<RunRow>(rowCount).fill(BLANK_ROW))
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet(({ ref }) => Object.fromEntries(CHANGING.map((column) => [column, ref(`excluded.${column}`)]))),
      )
      .compile();
    return this.#statements[rowCount];
  }
}
