import type { CompiledQuery } from 'kysely';
import type { PatchbayError } from '../base/errors.ts';
import { HEAVY_BYTES, heavyTurn } from '../base/heavy-turn.ts';
import type { Backend } from './backend.ts';
import { withShortHead } from './run-row.ts';
import { storeError } from './store-error.ts';
import type { NewRunRow, RunRow } from './tables.ts';

const ROWS_PER_STATEMENT = 64;
/** The longest that a batch waits for calls that keep arriving. */
const GATHER_MS = 1;
const RETRY_MS = 1000;
const PROBE_MS = 200;
/** Larger than a page, so that writing it takes room as a record does. */
const PROBE = ' '.repeat(16_384);

/**
 * SQLite commits on this thread, so the larger a batch the better. PostgreSQL works, and waits for its disk, while the
 * next calls are served, so it gets smaller batches sooner and several at once.
 */
const PACE = { sqlite: { commitsAtOnce: 1, fullAt: Infinity }, postgres: { commitsAtOnce: 3, fullAt: 16 } };

const FIXED = ['id', 'server', 'called_on', 'tool', 'started_at', 'caller_id', 'parent', 'conversation'];
const CHANGING = ['status', 'duration_ms', 'owner', 'head', 'body'] as const;
const BLANK_ROW = Object.fromEntries([...FIXED, ...CHANGING].map((column) => [column, ''])) as unknown as RunRow;

class Batch {
  readonly rows: NewRunRow[] = [];
  /** Where the rows are that a later one may replace, by id. */
  readonly places = new Map<string, number>();
  begin!: (commit: Promise<void>) => void;
  readonly committed = new Promise<void>((resolve) => {
    this.begin = resolve;
  });

  add(row: NewRunRow): void {
    const place = row.settled ? undefined : this.places.get(row.id);
    if (!row.settled) this.places.set(row.id, place ?? this.rows.length);
    this.rows[place ?? this.rows.length] = row;
  }
}

/** Gathers the records of one event-loop turn and commits them together, which costs a fraction of one commit each. */
export class RunWriter {
  readonly #backend: Backend;
  readonly #pace;
  /** By their number of rows. */
  readonly #inserts: CompiledQuery[] = [];
  readonly #committing = new Set<Batch>();
  #gathering: Batch | undefined;
  /** Why the last commit failed, until a probe succeeds. */
  #commitFailure: PatchbayError | undefined;
  #probeTimer: NodeJS.Timeout | undefined;
  #lastHeavy: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(backend: Backend) {
    this.#backend = backend;
    this.#pace = PACE[backend.kind];
  }

  /** Why calls cannot be recorded now, if that is so. It clears by itself. */
  get failure(): PatchbayError | undefined {
    return this.#backend.outage() ?? this.#commitFailure;
  }

  /** How many records wait for a commit to begin. */
  get backlog(): number {
    return this.#gathering?.rows.length ?? 0;
  }

  /** Resolves once the row is committed. A later row with the same id replaces it. */
  save(given: NewRunRow): Promise<void> {
    const row = withShortHead(given);
    // A run's record only grows, so its rows stay in order.
    if (row.body.length < HEAVY_BYTES) return this.#gather(row);
    this.#lastHeavy = heavyTurn();
    return this.#lastHeavy.then(() => this.#gather(row));
  }

  #gather(row: NewRunRow): Promise<void> {
    if (!this.#gathering) setImmediate(this.#commitWhenQuiet, 1, performance.now() + GATHER_MS);
    this.#gathering ??= new Batch();
    const { rows, committed } = this.#gathering;
    this.#gathering.add(row);
    if (rows.length === this.#pace.fullAt) this.#commitIfFree();
    return committed;
  }

  /** For the end of a run that is stored as `running`: it must not stay so once the store is back. */
  saveEventually(row: RunRow): void {
    const retry = (): void => void (this.#closed || this.save(row).catch(() => this.saveEventually(row)));
    setTimeout(retry, RETRY_MS).unref();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#probeTimer);
    await this.#lastHeavy;
    await Promise.allSettled([...this.#committing, this.#gathering].map((batch) => batch?.committed));
  }

  /**
   * Calls that arrived while a turn's were served cost less in its commit than in the next, and are a moment away. A
   * turn with only one record is no sign of more, so that one does not wait.
   */
  readonly #commitWhenQuiet = (before: number, deadline: number): void => {
    const { backlog } = this;
    if (backlog > before && performance.now() < deadline) setImmediate(this.#commitWhenQuiet, backlog, deadline);
    else this.#commitIfFree();
  };

  /** While it is not free, the batch goes on growing, which is what lets a slow database keep up. */
  readonly #commitIfFree = (): void => {
    const batch = this.#gathering;
    if (!batch || this.#committing.size >= this.#pace.commitsAtOnce) return;
    // A run's rows must arrive in order.
    for (const { places } of this.#committing) for (const id of places.keys()) if (batch.places.has(id)) return;
    this.#gathering = undefined;
    this.#committing.add(batch);
    batch.begin(this.#commit(batch));
  };

  async #commit(batch: Batch): Promise<void> {
    const { rows } = batch;
    try {
      for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT)
        await this.#backend.db.executeQuery(this.#insertOf(rows.slice(start, start + ROWS_PER_STATEMENT)));
      this.#backend.afterCommit?.();
    } catch (error) {
      this.#commitFailure = storeError(error, 'record the call');
      this.#probeSoon();
      throw this.#commitFailure;
    } finally {
      this.#committing.delete(batch);
      this.#commitIfFree();
    }
  }

  /** The values are spelt out, since looking up each column by its name shows in the profile of a call. */
  #insertOf(rows: readonly RunRow[]): CompiledQuery {
    this.#inserts[rows.length] ??= this.#backend.db
      .insertInto('runs')
      .values(rows.map(() => BLANK_ROW))
      .onConflict((conflict) =>
        conflict
          .column('id')
          .doUpdateSet(({ ref }) => Object.fromEntries(CHANGING.map((column) => [column, ref(`excluded.${column}`)]))),
      )
      .compile();
    const parameters: unknown[] = [];
    for (const row of rows) {
      parameters.push(row.id, row.server, row.called_on ?? null, row.tool, row.started_at, row.caller_id, row.parent);
      parameters.push(row.conversation, row.status, row.duration_ms, row.owner, row.head, row.body);
    }
    return { ...this.#inserts[rows.length], parameters } as CompiledQuery;
  }

  /** No later commit can tell: a process that is not ready gets no calls, and a small record may fit on a full disk. */
  #probeSoon(): void {
    if (this.#probeTimer || this.#closed || !this.#commitFailure) return;
    this.#probeTimer = setTimeout(async () => {
      await this.#backend.bus.publish('write-probe', PROBE).then(
        () => {
          this.#commitFailure = undefined;
        },
        () => {},
      );
      this.#probeTimer = undefined;
      this.#probeSoon();
    }, PROBE_MS).unref();
  }
}
