import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { InFlight } from '../../../base/in-flight.ts';
import { packageFile } from '../../../base/paths.ts';
import type { TableTerms } from '../sql/explore/table-collector.ts';
import type { ExactCell } from '../sql/row-collector.ts';
import {
  type Failure,
  type Operation,
  type Parameter,
  REPLY_PIPE,
  type ReplyBatch,
  type Request,
  type RequestBatch,
} from './messages.ts';
import { ReplyReader } from './reply-reader.ts';

/** What SQLite and Node.js need. Nothing else of our environment reaches a child. */
const PASSED_VARIABLES = ['TZ', 'TMPDIR', 'SQLITE_TMPDIR', 'TEMP', 'TMP', 'SystemRoot', 'LD_LIBRARY_PATH'];
const LARGEST_ID = 2 ** 31 - 1;

export interface Job {
  operation: Operation;
  text: string;
  values: Parameter[];
  table: TableTerms | undefined;
  /** Set once nobody waits for the answer. */
  abandoned: boolean;
  child?: QueryProcess;
  /** Is asked before rows of this size arrive, and so can refuse them before they are held. */
  wants(bytes: number): boolean;
  succeed(json: Buffer | undefined, exactCells: ExactCell[], changes: number, stalled: boolean): void;
  fail(failure: Failure): void;
  /** Starts a read over, since it was queued behind a slow one. */
  again(): void;
}

export interface ProcessEvents {
  /** One job is taking long. The others, all reads, will not be answered here. */
  stalled(slow: Job, others: Job[]): void;
  /** The slow job is over, or the process is. */
  freed(): void;
}

/** One child process, and the jobs that it has yet to answer. It keeps us alive only while there are some. */
export class QueryProcess {
  alive = true;
  /** The job that holds the process up. */
  slowJob: Job | undefined;
  readonly exited: Promise<void>;
  readonly #child: ChildProcess;
  readonly #events: ProcessEvents;
  readonly #jobs = new InFlight<number, Job>();
  #outbox: Request[] = [];
  #lastId = 0;
  #round = 0;

  constructor(path: string, maxBytes: number, events: ProcessEvents) {
    this.#events = events;
    const program = packageFile('dist/workflow/connections/sqlite/child.js');
    this.#child = spawn(process.execPath, [program, path, String(maxBytes), String(process.pid)], {
      env: Object.fromEntries(PASSED_VARIABLES.map((name) => [name, process.env[name]])),
      stdio: ['pipe', 'pipe', 'ignore', 'pipe'],
    });
    this.exited = new Promise((resolve) => {
      const end = (reason: string): void => {
        this.stop(reason);
        resolve();
      };
      this.#child.on('error', (error) => end(error.message));
      this.#child.on('exit', (code, signal) => end(`its process ended with ${signal ?? `code ${code}`}`));
    });
    const replies = new ReplyReader({
      wants: (id, bytes) => this.#jobs.get(id)?.wants(bytes) ?? false,
      receive: (batch, bodies) => this.#receive(batch, bodies),
    });
    (this.#child.stdio?.[REPLY_PIPE] as Socket | undefined)
      ?.unref()
      .on('data', (chunk: Buffer) => replies.read(chunk))
      .on('error', (error) => this.stop(error.message));
    const stalls = this.#child.stdout as Socket | undefined;
    if (stalls) createInterface(stalls.unref()).on('line', (id) => this.#stall(Number(id)));
    // A write fails only if the process has ended, and its exit says why.
    (this.#child.stdin as Socket | undefined)?.unref().on('error', () => {});
    this.#child.unref();
  }

  get idle(): boolean {
    return this.#jobs.size === 0;
  }

  add(job: Job): void {
    if (!this.alive) {
      job.fail({ code: 'STOPPED', message: 'its process was stopped' });
      return;
    }
    if (this.idle) this.#child.ref();
    this.#lastId = (this.#lastId % LARGEST_ID) + 1;
    job.child = this;
    this.#jobs.set(this.#lastId, job);
    if (this.#outbox.push([this.#lastId, job.operation, job.text, job.values, job.table]) === 1)
      setImmediate(() => this.#send());
  }

  stop(reason = 'its process was stopped'): void {
    if (!this.alive) return;
    this.alive = false;
    this.#child.ref();
    this.#child.kill('SIGKILL');
    const jobs = [...this.#jobs.values()];
    this.#jobs.clear();
    this.#events.freed();
    for (const job of jobs) job.fail({ code: 'STOPPED', message: reason });
  }

  #send(): void {
    const batch: RequestBatch = { round: this.#round, requests: this.#outbox };
    this.#outbox = [];
    if (this.alive && batch.requests.length > 0) this.#child.stdin?.write(`${JSON.stringify(batch)}\n`);
  }

  #receive({ replies, stalled }: ReplyBatch, bodies: (Buffer | undefined)[]): void {
    // The watchdog's word travels on another pipe, so it may come after this.
    if (stalled !== undefined) this.#stall(stalled);
    if (!this.alive) return;
    for (const [at, reply] of replies.entries()) {
      const job = this.#jobs.get(reply[0]);
      this.#jobs.delete(reply[0]);
      if (reply.length === 2) job?.fail(reply[1]);
      else job?.succeed(bodies[at], reply[3], reply[2], reply[0] === stalled);
    }
    if (this.idle) this.#child.unref();
    if (stalled === undefined) return;
    this.#round++;
    this.slowJob = undefined;
    this.#events.freed();
  }

  #stall(id: number): void {
    const slow = this.#jobs.get(id);
    if (!slow || this.slowJob) return;
    this.slowJob = slow;
    const others = [...this.#jobs.values()].filter((job) => job !== slow);
    this.#jobs.clear();
    this.#jobs.set(id, slow);
    this.#outbox = [];
    this.#events.stalled(slow, others);
    if (slow.abandoned) this.stop();
  }
}
