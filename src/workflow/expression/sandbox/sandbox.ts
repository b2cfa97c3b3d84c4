import type { QuickJSHandle } from 'quickjs-emscripten-core';
import { messageOf } from '../../../base/errors.ts';
import { callHost } from './host-functions.ts';
import type { Failure, Job, Outcome } from './job.ts';
import { PRELUDE } from './prelude.ts';
import { type Engine, startQuickJs } from './quickjs.ts';
import { takeSnapshot } from './snapshot.ts';

const STACK_BYTES = 1024 * 1024;
const SWOLLEN_BYTES = 48 * 2 ** 20;
const UNCHECKED_TEXT = 16_384;
const PROGRAM_FILE = 'program';
const LINE_IN_STACK = /\bprogram:(\d+)/;

/** Lets a program wait for things outside, such as a script for its calls. */
export interface Partner {
  /** Evaluates to a function. Called with nothing it gives what the program asks for, and it is called with each answer. */
  source: string;
  /** Blocks until there is an answer. The wait does not count as the program's time. */
  exchange(asked: string): string | undefined;
}

export interface Watcher {
  partner?: Partner;
  log?(line: string): void;
  shouldStop?(): boolean;
}

/**
 * One QuickJS engine. After each job its memory is put back as it was before the first, so nothing carries over, no
 * handle needs freeing, and a job can be stopped at any instruction.
 */
export class Sandbox {
  readonly #engine: Engine;
  readonly #start: QuickJSHandle;
  readonly #restore: () => void;
  #onSwollen: (() => void) | undefined;
  #watcher: Watcher = {};
  #deadline = Number.POSITIVE_INFINITY;
  #outcome: Outcome | undefined;

  static async open(memoryBytes: number, onSwollen: () => void): Promise<Sandbox> {
    return new Sandbox(await startQuickJs(memoryBytes), onSwollen);
  }

  private constructor(engine: Engine, onSwollen: () => void) {
    const { context } = engine;
    this.#engine = engine;
    this.#onSwollen = onSwollen;
    engine.onTick = () => this.#tick();
    context.runtime.setMaxStackSize(STACK_BYTES);
    const read = (handle: QuickJSHandle): string => context.getString(handle);
    const hooks = Object.entries<(value: QuickJSHandle, more: QuickJSHandle) => QuickJSHandle | undefined>({
      host: (request) => context.newString(callHost(read(request))),
      random: () => context.newNumber(Math.random()),
      log: (line) => void this.#watcher.log?.(JSON.parse(read(line))),
      succeed: (json, digits) =>
        this.#settle({
          ...(context.typeof(json) === 'string' && resultOf(read(json))),
          ...(context.typeof(digits) === 'string' && { digits: JSON.parse(read(digits)) }),
        }),
      fail: (thrown) => this.#settle({ failure: classify(JSON.parse(read(thrown))) }),
    }).map(([name, hook]) => context.newFunction(name, hook));
    const prelude = context.unwrapResult(context.evalCode(PRELUDE, 'prelude', { strict: true }));
    this.#start = context.unwrapResult(context.callFunction(prelude, context.undefined, hooks));
    this.#restore = takeSnapshot(engine);
  }

  run(job: Job, watcher: Watcher = {}): Outcome {
    this.#watcher = watcher;
    this.#deadline = performance.now() + job.timeMs;
    try {
      this.#execute(job);
    } catch (error) {
      this.#settle({ failure: classify({ message: messageOf(error) }) });
    }
    const outcome = this.#outcome ?? { failure: { kind: 'thrown', message: 'It awaits a promise that never settles' } };
    this.#outcome = undefined;
    this.#watcher = {};
    this.#restore();
    if (this.#engine.memory.buffer.byteLength > SWOLLEN_BYTES) {
      this.#onSwollen?.();
      this.#onSwollen = undefined;
    }
    return outcome;
  }

  #execute({ program, data }: Job): void {
    const { context, maximumBytes } = this.#engine;
    // The library copies text in without checking that it got the memory for it.
    if (3 * Buffer.byteLength(data) > maximumBytes) throw new Error('out of memory');
    const { partner } = this.#watcher;
    const inside = partner && context.unwrapResult(context.evalCode(partner.source, 'partner', { strict: true }));
    const compiled = context.unwrapResult(context.evalCode(program, PROGRAM_FILE, { strict: true }));
    context.unwrapResult(context.callFunction(this.#start, context.undefined, compiled, context.newString(data)));
    do {
      while (!this.#outcome && context.runtime.hasPendingJob()) context.runtime.executePendingJobs(1);
    } while (!this.#outcome && inside && this.#converse(inside, partner));
  }

  /** One round between the program and its partner. False if nothing more can happen. */
  #converse(inside: QuickJSHandle, { exchange }: Partner): boolean {
    const { context } = this.#engine;
    const asked = context
      .unwrapResult(context.callFunction(inside, context.undefined))
      .consume((text) => (context.typeof(text) === 'string' ? context.getString(text) : undefined));
    if (asked === undefined) return context.runtime.hasPendingJob();
    if (asked === '') throw new Error('out of memory');
    const began = performance.now();
    const answer = exchange(asked);
    this.#deadline += performance.now() - began;
    if (answer === undefined) return this.#settle({ failure: { kind: 'stopped' } }) ?? false;
    // This fails cleanly where copying the text in would not.
    if (answer.length > UNCHECKED_TEXT)
      context.unwrapResult(context.evalCode(`void new ArrayBuffer(${3 * Buffer.byteLength(answer)})`));
    context
      .newString(answer)
      .consume((text) => context.unwrapResult(context.callFunction(inside, context.undefined, text)));
    return true;
  }

  #settle(outcome: Outcome): undefined {
    this.#outcome ??= outcome;
  }

  #tick(): void {
    if (performance.now() > this.#deadline) this.#settle({ failure: { kind: 'time' } });
    else if (this.#watcher.shouldStop?.()) this.#settle({ failure: { kind: 'stopped' } });
    else return;
    throw new Error('The sandbox was stopped.');
  }
}

/** JSON is never empty, but text that the engine had no memory to hand over is. */
const resultOf = (json: string): Outcome => (json ? { json } : { failure: { kind: 'memory' } });

function classify({ message, stack = '', absent }: { message: string; stack?: string; absent?: string }): Failure {
  const line = Number(LINE_IN_STACK.exec(stack)?.[1]) || undefined;
  if (absent !== undefined) return { kind: 'absent', message: absent, line };
  if (/^(\w+: )?(out of memory|string too long)/.test(message)) return { kind: 'memory', line };
  if (/^(\w+: )?(stack overflow|Maximum call stack size)/.test(message)) return { kind: 'stack', line };
  return { kind: 'thrown', message, line };
}
