import { type ChildProcess, fork } from 'node:child_process';
import { type Limits, raiseLimit } from '../../../../base/limits.ts';
import { packageFile } from '../../../../base/paths.ts';
import { formatBytes, formatDuration } from '../../../../base/quantities.ts';
import type { ReadOutcome } from './read-file.ts';

export type ReadingLimits = Pick<Limits, 'documentSize' | 'documentTime'>;

const IDLE_MS = 3000;

interface Job {
  file: string;
  timeoutMs: number;
  resolve(outcome: ReadOutcome): void;
  reject(error: Error): void;
}

export const sizeProblem = (bytes: number, { documentSize }: ReadingLimits): string | undefined =>
  bytes > documentSize ? `It is larger than ${formatBytes(documentSize)}. ${raiseLimit('documentSize')}` : undefined;

/** Reads documents in a child process, which is killed if a parser hangs or swells, and which ends when it is idle. */
export class Reader {
  #jobs: Job[] = [];
  #sent = 0;
  #child: ChildProcess | undefined;
  #timer: NodeJS.Timeout | undefined;

  /** Rejects only when no process can be started. */
  read(file: string, { documentTime }: ReadingLimits): Promise<ReadOutcome> {
    return new Promise((resolve, reject) => {
      this.#jobs.push({ file, timeoutMs: documentTime, resolve, reject });
      if (this.#jobs.length === 1) this.#watch();
      if (this.#jobs.length === this.#sent + 1) setImmediate(() => this.#send());
    });
  }

  /** What is still being read is never answered. */
  close(): void {
    this.#jobs = [];
    this.#stop();
  }

  #send(): void {
    const files = this.#jobs.slice(this.#sent).map(({ file }) => file);
    if (files.length === 0) return;
    this.#sent = this.#jobs.length;
    this.#child ??= this.#start();
    this.#child.send?.(files, () => {});
  }

  #start(): ChildProcess {
    const child = fork(packageFile('dist/workflow/connections/documents/reading/child.js'), {
      env: { SystemRoot: process.env.SystemRoot },
      execArgv: ['--max-old-space-size=900', '--max-semi-space-size=4'],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      serialization: 'advanced',
    });
    child.on('message', (outcomes: ReadOutcome[]) => child === this.#child && this.#answer(outcomes));
    child.on(
      'close',
      () => child === this.#child && this.#giveUp('Reading it took more than 1 GiB of memory, or crashed.'),
    );
    child.on('error', (error) => {
      if (child !== this.#child) return;
      for (const job of this.#jobs) job.reject(error);
      this.close();
    });
    child.unref();
    child.channel?.unref();
    return child;
  }

  #answer(outcomes: ReadOutcome[]): void {
    this.#sent = Math.max(0, this.#sent - outcomes.length);
    for (const outcome of outcomes) this.#jobs.shift()?.resolve(outcome);
    this.#watch();
  }

  /** The first job is the one that was being read. The others go to a new process. */
  #giveUp(problem: string): void {
    this.#stop();
    this.#answer([{ problem }]);
    this.#send();
  }

  #watch(): void {
    clearTimeout(this.#timer);
    const timeoutMs = this.#jobs[0]?.timeoutMs;
    const tooSlow = (limit: number): void =>
      this.#giveUp(`Reading it took more than ${formatDuration(limit)}. ${raiseLimit('documentTime')}`);
    this.#timer = timeoutMs
      ? setTimeout(tooSlow, timeoutMs, timeoutMs)
      : setTimeout(() => this.#stop(), IDLE_MS).unref();
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#child?.kill('SIGKILL');
    this.#child = undefined;
    this.#sent = 0;
  }
}
