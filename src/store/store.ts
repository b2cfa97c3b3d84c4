import type { Log } from '../base/log.ts';
import type { Backend, Bus, Db } from './backend.ts';
import { migrate } from './migrate.ts';
import { RemovalLog } from './removal-log.ts';
import { RunIds } from './run-id.ts';
import { RunWriter } from './run-writer.ts';
import { Runs } from './runs.ts';
import { storeError } from './store-error.ts';
import { applyRetention, type Retention, recoverRuns } from './upkeep.ts';
import { Versions } from './versions.ts';

const FIRST_UPKEEP_MS = 500;
const UPKEEP_MS = 5000;

/** Everything that Patchbay keeps. */
export class Store {
  readonly backend: Backend;
  readonly db: Db;
  readonly bus: Bus;
  readonly runIds: RunIds;
  readonly writer: RunWriter;
  readonly runs: Runs;
  readonly versions: Versions;
  #timer: NodeJS.Timeout | undefined;
  #upkeep: Promise<void> = Promise.resolve();
  #closed = false;

  /** `admit` may refuse the store. It is called once the tables exist, before anything else is done. */
  static async open(openBackend: () => Promise<Backend>, admit?: (backend: Backend) => Promise<void>): Promise<Store> {
    let backend: Backend | undefined;
    try {
      backend = await openBackend();
      await migrate(backend);
      await admit?.(backend);
      await backend.start();
      await recoverRuns(backend);
      return new Store(backend);
    } catch (error) {
      await backend?.close();
      throw storeError(error, 'open its store');
    }
  }

  private constructor(backend: Backend) {
    this.backend = backend;
    this.db = backend.db;
    this.bus = backend.bus;
    this.runIds = new RunIds(backend.processTag);
    this.writer = new RunWriter(backend);
    this.runs = new Runs(backend.db);
    this.versions = new Versions(backend);
  }

  /** Recovers runs and applies retention from now on, for a process that stays up. */
  keepUp(retention: () => Retention, log: Log): void {
    const removals = new RemovalLog(log);
    const tidy = async (): Promise<void> => {
      const limits = retention();
      removals.add(await applyRetention(this.backend, limits, () => this.#closed), limits.bytes);
    };
    const round = async (): Promise<void> => {
      try {
        await recoverRuns(this.backend);
        await this.backend.tidy(tidy);
      } catch (error) {
        if (!this.backend.outage()) log.warn(storeError(error, 'remove old records').message);
      }
      if (!this.#closed) roundAfter(UPKEEP_MS);
    };
    const roundAfter = (delayMs: number): void => {
      this.#timer = setTimeout(() => {
        this.#upkeep = round();
      }, delayMs).unref();
    };
    roundAfter(FIRST_UPKEEP_MS);
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    clearTimeout(this.#timer);
    await this.#upkeep;
    await this.writer.close();
    await this.backend.close();
  }
}
