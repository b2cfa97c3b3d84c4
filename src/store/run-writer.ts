import type { CompiledQuery } from 'kysely';
import type { PatchbayError } from '../base/errors.ts';
import { HEAVY_BYTES, heavyTurn } from '../base/heavy-turn.ts';
import type { Backend, Bus, Db } from './backend.ts';
import { TickLeaders } from './run-ticks.ts';
import { storeError } from './store-error.ts';
import type { RunRow } from './tables.ts';

const ROWS_PER_STATEMENT = 64;
const RETRY_MS = 1000;
const PROBE_MS = 200;
/** Larger than a page, so that writing it takes room as a record does. */
const PROBE = ' '.repeat(16_384);
const CHANGING = ['status', 'duration_ms', 'owner', 'head', 'body'] as const;
const COLUMNS = [
  'id',
  'server',
  'tool',
  'started_at',
  'caller_id',
  'parent',
  'conversation',
  'follows',
  ...CHANGING,
] as const;
const BLANK_ROW = Object.fromEntries(COLUMNS.map((column) => [column, ''])) as unknown as RunRow;

/** In the order of COLUMNS. Spelt out, since looking up each column by its name shows in the profile of a call. */
function addValues(values: unknown[], row: RunRow): void {
  values.push(row.id, row.server, row.tool, row.started_at, row.caller_id, row.parent, row.conversation, row.follows);
  values.push(row.status, row.duration_ms, row.owner, row.head, row.body);
}

/**
 * SQLite commits on this thread, so the larger a batch the better. PostgreSQL works, and waits for its disk, while the
 * next calls are served, so it gets smaller batches sooner and several at once.
 */
const PACE = { sqlite: { commitsAtOnce: 1, fullAt: Infinity }, postgres: { commitsAtOnce: 3, fullAt: 16 } };

class Batch {
  readonly rows = new Map<string, RunRow>();
  begin!: (commit: Promise<void>) => void;
  readonly committed = new Promise<void>((resolve) => {
    this.begin = resolve;
  });
}

/** Gathers the records of one event-loop turn and commits them together, which costs a fraction of one commit each. */
export class RunWriter {
  /** Why the last commit failed, until a probe succeeds. */
  failure: PatchbayError | undefined;
  readonly #db: Db;
  readonly #bus: Bus;
  readonly #afterCommit: Backend['afterCommit'];
  readonly #pace;
  readonly #statements: CompiledQuery[] = [];
  readonly #leaders = new TickLeaders();
  readonly #committing = new Set<Batch>();
  #gathering: Batch | undefined;
  #probeTimer: NodeJS.Timeout | undefined;
  #lastHeavy: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor({ db, bus, kind, afterCommit }: Backend) {
    this.#afterCommit = afterCommit;
    this.#db = db;
    this.#bus = bus;
    this.#pace = PACE[kind];
  }

  /** How many records wait for a commit to begin. */
  get backlog(): number {
    return this.#gathering?.rows.size ?? 0;
  }

  /** Resolves once the row is committed. A later row with the same id replaces it. */
  save(row: RunRow): Promise<void> {
    // A run's record only grows, so its rows stay in order.
    if (row.body.length < HEAVY_BYTES) return this.#gather(row);
    this.#lastHeavy = heavyTurn();
    return this.#lastHeavy.then(() => this.#gather(row));
  }

  #gather(row: RunRow): Promise<void> {
    if (!this.#gathering) setImmediate(this.#commitWhenQuiet, 0);
    this.#gathering ??= new Batch();
    const { rows, committed } = this.#gathering;
    if (rows.set(row.id, row).size === this.#pace.fullAt) this.#commitIfFree();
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

  /** Calls that arrived while a turn's were served cost less in its commit than in the next, and are a moment away. */
  readonly #commitWhenQuiet = (before: number): void => {
    const { backlog } = this;
    if (backlog > before && backlog < ROWS_PER_STATEMENT) setImmediate(this.#commitWhenQuiet, backlog);
    else this.#commitIfFree();
  };

  /** While it is not free, the batch goes on growing, which is what lets a slow database keep up. */
  readonly #commitIfFree = (): void => {
    const batch = this.#gathering;
    if (!batch || this.#committing.size >= this.#pace.commitsAtOnce) return;
    // A run's rows must arrive in order.
    for (const { rows } of this.#committing) for (const id of rows.keys()) if (batch.rows.has(id)) return;
    this.#gathering = undefined;
    this.#committing.add(batch);
    batch.begin(this.#commit(batch));
  };

  async #commit(batch: Batch): Promise<void> {
    const rows = [...batch.rows.values()];
    const onCommitted = this.#leaders.mark(rows);
    try {
      for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
        const chunk = rows.slice(start, start + ROWS_PER_STATEMENT);
        const parameters: unknown[] = [];
        for (const row of chunk) addValues(parameters, row);
        await this.#db.executeQuery({ ...this.#statementFor(chunk.length), parameters });
      }
      onCommitted();
      this.#afterCommit?.();
    } catch (error) {
      this.failure = storeError(error, 'record the call');
      this.#probeSoon();
      throw this.failure;
    } finally {
      this.#committing.delete(batch);
      this.#commitIfFree();
    }
  }

  /** No later commit can tell: a process that is not ready gets no calls, and a small record may fit on a full disk. */
  #probeSoon(): void {
    if (this.#probeTimer || this.#closed || !this.failure) return;
    this.#probeTimer = setTimeout(async () => {
      await this.#bus.publish('write-probe', PROBE).then(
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
