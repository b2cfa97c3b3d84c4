import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, makeWorkerUtils, run, type WorkerUtils } from 'graphile-worker';
import { messageOf } from '../../base/errors.ts';
import type { TaskQueue } from '../../calls/durable/types.ts';
import { createPool, type DroppablePool, SCHEMA } from '../../store/postgres/connections.ts';
import type { Runtime } from '../runtime.ts';

const JOB = 'task';
/** One connection listens, one takes jobs and one adds them. */
const POOL_SIZE = 3;
const POLL_MS = 1000;
const CHECK_MS = 50;
const STOP_MS = 2000;
/** Without batching, the library leaves a failure to end a job as an unhandled rejection. With it, the runner stops. */
const BATCHED = { completeJobBatchDelay: 0, failJobBatchDelay: 0 };

/**
 * Spreads tasks over the replicas with Graphile Worker. A job only says that a task needs a process. The task's own row
 * says who has it, and is offered again while nobody alive does, so a job that is lost or doubled does no harm.
 */
export class PostgresTaskQueue implements TaskQueue {
  readonly #runtime: Runtime;
  readonly #connections: DroppablePool;
  readonly #options;
  readonly #serving: Promise<void>;
  #utils: Promise<WorkerUtils> | undefined;
  #running = 0;

  constructor(runtime: Runtime, url: string) {
    this.#runtime = runtime;
    this.#connections = createPool(url, POOL_SIZE);
    const logger = new Logger(() => (_level, message) => runtime.log.debug(`Task queue: ${message}`));
    this.#options = { pgPool: this.#connections.pool, schema: `${SCHEMA}_queue`, logger };
    this.#serving = this.#serve();
  }

  async add(runId: string): Promise<void> {
    try {
      const utils = await this.#open();
      // The key leaves one waiting job for each task. One that a dead worker had locked is set aside.
      await utils.addJob(JOB, { runId }, { jobKey: runId, jobKeyMode: 'preserve_run_at', maxAttempts: 1 });
    } catch (error) {
      this.#report(`Task ${runId} could not be queued yet`, error);
    }
  }

  /** Call it once the tasks have been handed over. */
  async close(): Promise<void> {
    await Promise.race([this.#serving, sleep(STOP_MS, undefined, { ref: false })]);
    const ended = this.#connections.pool.end();
    this.#connections.dropAll();
    await Promise.race([ended, sleep(STOP_MS, undefined, { ref: false })]);
  }

  #open(): Promise<WorkerUtils> {
    this.#utils ??= this.#runtime.store.backend
      .exclusively(async () => {
        const utils = await makeWorkerUtils(this.#options);
        await utils.cleanup({ tasks: ['DELETE_PERMAFAILED_JOBS'] });
        return utils;
      })
      .catch((error) => {
        this.#utils = undefined;
        throw error;
      });
    return this.#utils;
  }

  /** The library's runner gives up on some failures of the database, and is then started again. */
  async #serve(): Promise<void> {
    const { durable, store } = this.#runtime;
    while (!durable.draining) {
      try {
        await this.#open();
        const taskList = { [JOB]: (payload: unknown) => this.#start((payload as { runId: string }).runId) };
        const worker = { taskList, parsedCronItems: [], concurrency: 1, pollInterval: POLL_MS, noHandleSignals: true };
        const runner = await run({ ...this.#options, ...worker, preset: { worker: BATCHED } });
        let stopped = false;
        const onStop = (): void => {
          stopped = true;
        };
        runner.events.once('stop', onStop);
        runner.promise.then(onStop, onStop);
        for (; !stopped && !durable.draining; await sleep(CHECK_MS)) {
          // The runner would wait for ever on a connection that has gone silent.
          if (store.backend.outage()) this.#connections.dropAll();
        }
        if (!stopped) await runner.stop();
      } catch (error) {
        this.#report('Tasks cannot be taken from the queue yet', error);
      }
      if (!durable.draining) await sleep(POLL_MS);
    }
  }

  /** A task may take hours, so its job ends once it is started and there is room for another. */
  async #start(runId: string): Promise<void> {
    const { durable, limits } = this.#runtime;
    this.#running++;
    durable
      .work(runId)
      .catch((error) => this.#report(`Task ${runId} could not be started yet`, error))
      .finally(() => this.#running--);
    while (this.#running >= limits.callsInFlight && !durable.draining) await sleep(CHECK_MS);
  }

  /** An outage is logged once, elsewhere. */
  #report(what: string, error: unknown): void {
    const { store, log } = this.#runtime;
    log[store.writer.failure ? 'debug' : 'warn'](`${what}: ${messageOf(error)}`);
  }
}
