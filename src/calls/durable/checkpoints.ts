import { setImmediate } from 'node:timers/promises';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Write } from '../../base/writes.ts';
import { listCheckpoints, saveCheckpoints } from '../../store/durable/checkpoints.ts';
import { storeError } from '../../store/store-error.ts';
import type { KeptStep } from '../step-recorder.ts';
import type { Hidden } from './hidden-values.ts';
import type { RunStates, StoredCall, StoredOutcome } from './run-states.ts';

/** What is known of one execution of a step. A step in a loop has one for each item. */
export interface Checkpoint {
  startedAt?: number;
  /** Its evaluated input, kept where evaluating it again could take the run down another path. */
  input?: unknown;
  /** The key of the question that it asked. */
  question?: string;
  /** The run that it called. */
  child?: { id: string; startedAt: number } & Pick<StoredCall, 'server' | 'version' | 'tool' | 'adjustments'>;
  /** The step's id, from just before it begins a write until its outcome is known. */
  writing?: string;
  /** What it changed outside. A block or a call has none of its own: the steps inside it have theirs. */
  writes?: Write[];
  hidden?: Hidden;
  end?: {
    output?: unknown;
    error?: StoredOutcome['error'];
    wrote: boolean;
    /** The outputs of the steps inside it, which later steps can see. */
    inner?: PlainObject;
    record: KeptStep;
  };
}

export const takenOver = (): PatchbayError =>
  new PatchbayError('interrupted', 'Another process has taken over this run.');

/** One run's checkpoints. They stay in memory until the run is stored, and are written in order from then on. */
export class Checkpoints {
  readonly #states: RunStates;
  readonly #run: string;
  readonly #earlier: Map<string, Checkpoint>;
  readonly #onLost: () => void;
  #unwritten = new Map<string, Checkpoint>();
  #next: Promise<void> | undefined;
  #previous: Promise<unknown> = Promise.resolve();
  #writing = false;

  static async load(states: RunStates, run: string): Promise<Map<string, Checkpoint>> {
    const rows = await listCheckpoints(states.db, run);
    const opened = rows.map(async ({ name, value }) => [name, await states.sealer.open<Checkpoint>(value)] as const);
    return new Map(await Promise.all(opened));
  }

  constructor(states: RunStates, run: string, earlier: Map<string, Checkpoint>, onLost: () => void) {
    this.#states = states;
    this.#run = run;
    this.#earlier = earlier;
    this.#onLost = onLost;
  }

  /** What an earlier process left. It is given once, so that a block that is retried really runs again. */
  recall(name: string): Checkpoint | undefined {
    const checkpoint = this.#earlier.get(name);
    this.#earlier.delete(name);
    return checkpoint;
  }

  keep(name: string, checkpoint: Checkpoint): void {
    this.#unwritten.set(name, checkpoint);
    // The next flush retries a failure, and a flush is awaited before every write or question.
    this.flush().catch(() => {});
  }

  /** Called once the run has its row. */
  startWriting(): void {
    this.#writing = true;
  }

  async stopWriting(): Promise<void> {
    this.#writing = false;
    await this.#previous;
  }

  /** Resolves once everything kept so far is committed, with this process still the owner. */
  flush(): Promise<void> {
    if (!this.#writing) return Promise.resolve();
    if (!this.#next) {
      this.#next = this.#previous.then(() => setImmediate()).then(() => this.#commit());
      this.#previous = this.#next.catch(() => {});
    }
    return this.#next;
  }

  async #commit(): Promise<void> {
    const { db, sealer, processTag } = this.#states;
    const batch = this.#unwritten;
    this.#unwritten = new Map();
    this.#next = undefined;
    try {
      const rows = await Promise.all(
        [...batch].map(async ([name, checkpoint]) => ({ run: this.#run, name, value: await sealer.seal(checkpoint) })),
      );
      if (await saveCheckpoints(db, this.#run, processTag, rows)) return;
    } catch (error) {
      this.#unwritten = new Map([...batch, ...this.#unwritten]);
      throw storeError(error, "save the run's progress");
    }
    this.#onLost();
    throw takenOver();
  }
}
