import { type Job, QueryProcess } from './query-process.ts';

/** Past this many processes held up by slow reads that nobody foresaw, other reads wait. */
const MOST_STALLED = 8;
const SPARE_AFTER_MS = 250;
const IDLE_MS = 60_000;

/**
 * The processes of one file. Quick reads share one, in batches. When a read holds it up, the rest move to another,
 * and a spare is kept started for that. Everything else borrows a process for itself.
 */
export class ProcessPool {
  readonly #path: string;
  readonly #maxBytes: number;
  readonly #onSlow: (job: Job) => void;
  readonly #all = new Set<QueryProcess>();
  readonly #stalled = new Set<QueryProcess>();
  #spares: QueryProcess[] = [];
  #shared: QueryProcess | undefined;
  #waiting: Job[] = [];
  #used = false;
  #closed = false;
  #spareTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(path: string, maxBytes: number, onSlow: (job: Job) => void) {
    this.#path = path;
    this.#maxBytes = maxBytes;
    this.#onSlow = onSlow;
  }

  share(job: Job): void {
    this.#used = true;
    if (!this.#shared && this.#stalled.size < MOST_STALLED) this.#shared = this.borrow();
    if (this.#shared) this.#shared.add(job);
    else this.#waiting.push(job);
  }

  borrow(): QueryProcess {
    this.#used = true;
    this.#idleTimer ??= setInterval(() => this.#trim(), IDLE_MS).unref();
    // The spare starts a little later, so that it neither slows the first answer nor starts for a one-off command.
    this.#spareTimer ??= setTimeout(() => {
      this.#spareTimer = undefined;
      this.#keepSpare();
    }, SPARE_AFTER_MS).unref();
    return this.#spares.pop() ?? this.#start();
  }

  giveBack(child: QueryProcess): void {
    if (child.alive) this.#spares.push(child);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#idleTimer);
    for (const job of this.#waiting.splice(0)) job.fail({ code: 'STOPPED', message: 'it was closed' });
    const children = [...this.#all];
    for (const child of children) child.stop('it was closed');
    await Promise.all(children.map((child) => child.exited));
  }

  #keepSpare(): void {
    if (this.#spares.length === 0 && !this.#closed) this.#spares.push(this.#start());
  }

  #start(): QueryProcess {
    const child: QueryProcess = new QueryProcess(this.#path, this.#maxBytes, {
      stalled: (slow, others) => this.#moveOn(child, slow, others),
      freed: () => this.#takeBack(child),
    });
    this.#all.add(child);
    return child;
  }

  #moveOn(child: QueryProcess, slow: Job, others: Job[]): void {
    if (child !== this.#shared) return;
    this.#shared = undefined;
    this.#stalled.add(child);
    this.#onSlow(slow);
    this.#reshare(others);
    this.#keepSpare();
  }

  #takeBack(child: QueryProcess): void {
    if (!child.alive) {
      this.#all.delete(child);
      this.#spares = this.#spares.filter((spare) => spare !== child);
      if (this.#shared === child) this.#shared = undefined;
    }
    if (!this.#stalled.delete(child)) return;
    this.giveBack(child);
    this.#reshare(this.#waiting.splice(0));
  }

  #reshare(jobs: Job[]): void {
    for (const job of jobs) if (!job.abandoned) job.again();
  }

  #trim(): void {
    for (const child of this.#spares.slice(0, this.#used ? -1 : undefined)) child.stop();
    if (!this.#used && this.#shared?.idle) this.#shared.stop();
    this.#used = false;
  }
}
