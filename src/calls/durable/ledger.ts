import { EventEmitter } from 'node:events';
import { PatchbayError } from '../../base/errors.ts';
import { Sealer } from '../../base/sealer.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { Outcome } from '../call.ts';
import { type DurableRow, type Ending, type Origin, withDurableRuns } from './tables.ts';

/** How long a caller can fetch the result of a run that has ended. */
export const RESULT_KEPT_MS = 86_400_000;

const CHANGED = 'durable-run-changed';
const STANDING = [
  'id',
  'status',
  'owner',
  'caller_id',
  'task',
  'resumable',
  'round',
  'created_at',
  'updated_at',
  'due_at',
  'stop',
  'progress',
] as const;

/** A durable run without its large values. */
export type Standing = Pick<DurableRow, (typeof STANDING)[number]>;

/** The stored state of durable runs. Every change of owner is a compare-and-set, so a run has one at most. */
export class Ledger {
  readonly db: ReturnType<typeof withDurableRuns>;
  /** A run goes on from whole values, which cannot be masked as a record's are. So they are stored encrypted. */
  readonly sealer: Sealer;
  readonly me: string;
  /** Emits a run's id when it changes in any process. A message can be lost, so listeners poll as well. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly #runtime: Runtime;

  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.db = withDurableRuns(runtime.store.db);
    this.sealer = new Sealer(runtime.secret, 'durable runs');
    this.me = runtime.store.backend.processTag;
    runtime.store.bus.subscribe<string>(CHANGED, (id) => this.changes.emit(id));
  }

  async announce(id: string): Promise<void> {
    await this.#runtime.store.bus.publish(CHANGED, id).catch(() => {});
  }

  async create(id: string, startedAt: number, origin: Origin, resumable: boolean): Promise<void> {
    const times = { created_at: startedAt, updated_at: Date.now(), due_at: 0 };
    const whose = { owner: this.me, caller_id: origin.identity.caller.id, origin: await this.sealer.seal(origin) };
    const row = { id, status: 'running' as const, task: 0, resumable: Number(resumable), round: 0, ...times, ...whose };
    await this.db.insertInto('durable_runs').values(row).execute();
  }

  get(id: string): Promise<Standing | undefined> {
    return this.db.selectFrom('durable_runs').select(STANDING).where('id', '=', id).executeTakeFirst();
  }

  /** Unfinished runs that have an owner, or need one. */
  due(): Promise<Standing[]> {
    const due = this.db.selectFrom('durable_runs').where('due_at', '<=', Date.now());
    return due.select(STANDING).where('status', '=', 'running').execute();
  }

  origin(id: string): Promise<Origin> {
    return this.#sealed(id, 'origin');
  }

  ending(id: string): Promise<Ending> {
    return this.#sealed(id, 'ending');
  }

  /** Changes an unfinished run if it has this owner, and says whether it had. */
  async change(id: string, changes: Partial<DurableRow>, owner: string | null = this.me): Promise<boolean> {
    const update = this.#update(id, changes).where('owner', owner === null ? 'is' : '=', owner);
    return (await update.executeTakeFirstOrThrow()).numUpdatedRows > 0;
  }

  /** Makes an unfinished run due now, and tells whoever has it or follows it. */
  async wake(id: string, stop?: string): Promise<void> {
    await this.#update(id, { due_at: 0, stop }).execute();
    await this.announce(id);
  }

  /** False if that round's state has been used. */
  async useRound(id: string, round: number): Promise<boolean> {
    const update = this.db.updateTable('durable_runs').set({ round: round + 1 });
    const { numUpdatedRows } = await update.where('id', '=', id).where('round', '=', round).executeTakeFirstOrThrow();
    return numUpdatedRows > 0;
  }

  /** For the owner, once the run's record is final. */
  async end({ runId: id, status, result, error }: Outcome<unknown>): Promise<void> {
    const ending = await this.sealer.seal({ result, error: error && { ...error.toJSON(), status: error.status } });
    if (!(await this.change(id, { status, ending, owner: null, due_at: Date.now() + RESULT_KEPT_MS }))) return;
    await this.#removeWorkings([id]);
    await this.announce(id);
  }

  async removeOld(): Promise<void> {
    const old = this.db.selectFrom('durable_runs').where('due_at', '<=', Date.now()).where('status', '<>', 'running');
    const ids = (await old.select('id').limit(250).execute()).map(({ id }) => id);
    if (ids.length === 0) return;
    await this.#removeWorkings(ids);
    await this.db.deleteFrom('durable_runs').where('id', 'in', ids).execute();
  }

  async #removeWorkings(ids: string[]): Promise<void> {
    for (const table of ['checkpoints', 'questions'] as const)
      await this.db.deleteFrom(table).where('run', 'in', ids).execute();
  }

  #update(id: string, changes: Partial<DurableRow>) {
    const update = this.db.updateTable('durable_runs').set({ ...changes, updated_at: Date.now() });
    return update.where('id', '=', id).where('status', '=', 'running');
  }

  async #sealed<Value>(id: string, column: 'origin' | 'ending'): Promise<Value> {
    const row = await this.db.selectFrom('durable_runs').select(column).where('id', '=', id).executeTakeFirstOrThrow();
    const value = await this.sealer.tryToOpen<Value>(row[column] ?? '');
    if (value !== undefined) return value;
    throw new PatchbayError(
      'interrupted',
      "The run cannot go on, because Patchbay's secret has changed. Call it again.",
    );
  }
}
