import type { Cancellation } from '../../../base/cancellation.ts';
import { LogLines } from '../code/log-lines.ts';
import type { CodeOutcome } from '../code/task.ts';
import { currentTurn, spentTurn } from '../code/turns.ts';
import type { Outcome } from '../sandbox/job.ts';
import type { Sandbox, Watcher } from '../sandbox/sandbox.ts';
import type { Past, Round, ScriptJob } from './messages.ts';
import type { ScriptLine } from './script-line.ts';
import { withSandbox } from './script-sandboxes.ts';

/** A script moves when one round takes longer than this, or all of them do than that. */
const ROUND_MS = 10;
const ALL_ROUNDS_MS = 250;
/** It moves too before its past is this large. */
const MOST_KEPT = 2 ** 22;
const DRAW_SIZE = 16;

/**
 * Runs a script on this thread for as long as it is brief, and gives its outcome or else its past. A round changes nothing
 * outside the sandbox until it ends, so one that runs out of time is dropped, and a worker goes on from the round before.
 */
export function runHere(job: ScriptJob, line: ScriptLine, cancellation: Cancellation): Promise<CodeOutcome | Past> {
  return withSandbox(job.memoryBytes, (sandbox) => new BriefScript(job, sandbox).run(line, cancellation));
}

class BriefScript implements Watcher {
  readonly #job: ScriptJob;
  readonly #sandbox: Sandbox;
  readonly #past: Past = { rounds: [], answers: [] };
  readonly #lines = new LogLines();
  #round: Round = { now: 0, draws: [], asked: '' };
  #leftMs: number;
  #kept = 0;

  constructor(job: ScriptJob, sandbox: Sandbox) {
    this.#job = job;
    this.#sandbox = sandbox;
    this.#leftMs = Math.min(job.timeMs, ALL_ROUNDS_MS);
  }

  log(line: string): void {
    this.#lines.add(line);
  }

  /** The clock stands still within a round, so that the round can be done again. */
  now(): number {
    return this.#round.now;
  }

  chance<Value>(draw: () => Value): Value {
    const value = draw();
    this.#round.draws.push(value);
    this.#kept += DRAW_SIZE + (typeof value === 'string' ? value.length : 0);
    return value;
  }

  async run(line: ScriptLine, cancellation: Cancellation): Promise<CodeOutcome | Past> {
    const past = this.#past;
    let wake = (): void => {};
    const waitForReplies = (resolve: () => void): void => {
      wake = resolve;
      line.listen(resolve);
    };
    const stopListening = cancellation.onCancel(() => wake());
    try {
      for (let answer: string | undefined; ; ) {
        while (spentTurn()) await spentTurn();
        if (cancellation.reason) return { log: this.#lines.all, failure: { kind: 'stopped' } };
        if (past.rounds.length > 0) {
          answer = `[${line.take()}]`;
          past.answers.push(answer);
          this.#kept += answer.length;
        }
        if (this.#kept > MOST_KEPT || this.#leftMs <= 0) return past;
        const reached = this.#advance(answer);
        if (typeof reached !== 'string') {
          // A worker has more time, and a deeper stack.
          const kind = reached.failure?.kind;
          return kind === 'time' || kind === 'stack' ? past : { ...reached, log: this.#lines.all };
        }
        this.#round.asked = reached;
        this.#kept += reached.length;
        past.rounds.push(this.#round);
        line.send(reached);
        if (!cancellation.reason) await new Promise<void>(waitForReplies);
      }
    } finally {
      stopListening();
      line.listen(undefined);
    }
  }

  #advance(answer: string | undefined): Outcome | string {
    const timeMs = Math.min(ROUND_MS, this.#leftMs);
    const began = performance.now();
    this.#round = { now: Date.now(), draws: [], asked: '' };
    const reached =
      answer === undefined ? this.#sandbox.begin({ ...this.#job, timeMs }, this) : this.#sandbox.resume(answer, timeMs);
    const tookMs = performance.now() - began;
    this.#leftMs -= tookMs;
    currentTurn().spentMs += tookMs;
    return reached;
  }
}
