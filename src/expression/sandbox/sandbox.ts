import type { QuickJSContext, QuickJSHandle } from 'quickjs-emscripten-core';
import { messageOf } from '../../base/errors.ts';
import { callHost } from './host-functions.ts';
import type { Failure, Job, Outcome } from './job.ts';
import { PRELUDE } from './prelude.ts';
import { startQuickJs, type WasmMemory } from './quickjs.ts';
import { takeSnapshot } from './snapshot.ts';

const STACK_BYTES = 256 * 1024;
const SWOLLEN_BYTES = 48 * 2 ** 20;
const PROGRAM_FILE = 'program';
const LINE_IN_STACK = /\bprogram:(\d+)/;

/**
 * One QuickJS engine. After each job its memory is put back as it was before the first, so nothing carries over and
 * no handle needs freeing.
 */
export class Sandbox {
  readonly #context: QuickJSContext;
  readonly #memory: WasmMemory;
  readonly #start: QuickJSHandle;
  readonly #enter: QuickJSHandle;
  readonly #restore: () => void;
  #onSwollen: (() => void) | undefined;
  #running: { job: Job; deadline: number; log?: (line: string) => void; outcome?: Outcome } | undefined;

  static async open(memoryBytes: number, onSwollen: () => void): Promise<Sandbox> {
    const { quickJs, memory } = await startQuickJs(memoryBytes);
    return new Sandbox(quickJs.newContext(), memory, onSwollen);
  }

  private constructor(context: QuickJSContext, memory: WasmMemory, onSwollen: () => void) {
    this.#context = context;
    this.#memory = memory;
    this.#onSwollen = onSwollen;
    context.runtime.setMaxStackSize(STACK_BYTES);
    context.runtime.setInterruptHandler(() => this.#outOfTime());
    const read = (handle: QuickJSHandle): string => context.getString(handle);
    const hooks = Object.entries<(...values: QuickJSHandle[]) => QuickJSHandle | undefined>({
      host: (request) => context.newString(callHost(read(request))),
      random: () => context.newNumber(Math.random()),
      log: (line) => void this.#running?.log?.(JSON.parse(read(line))),
      succeed: (json) => void this.#settle({ json: context.typeof(json) === 'string' ? read(json) : undefined }),
      fail: (thrown) => void this.#settle({ failure: classify(JSON.parse(read(thrown))) }),
    }).map(([name, hook]) => context.newFunction(name, hook));
    const prelude = context.unwrapResult(context.evalCode(PRELUDE, 'prelude', { strict: true }));
    this.#start = context.unwrapResult(context.callFunction(prelude, context.undefined, hooks));
    // An exception that unwinds WebAssembly leaves its stack pointer behind, unless an outer call into it then returns.
    this.#enter = context.newFunction('enter', () => this.#execute());
    this.#restore = takeSnapshot(memory);
  }

  run(job: Job, log?: (line: string) => void): Outcome {
    this.#running = { job, log, deadline: Number.POSITIVE_INFINITY };
    try {
      this.#context.callFunction(this.#enter, this.#context.undefined);
      return (
        this.#running.outcome ?? { failure: { kind: 'thrown', message: 'It awaits a promise that never settles' } }
      );
    } finally {
      this.#running = undefined;
      this.#restore();
      if (this.#memory.buffer.byteLength > SWOLLEN_BYTES) {
        this.#onSwollen?.();
        this.#onSwollen = undefined;
      }
    }
  }

  #execute(): undefined {
    const context = this.#context;
    const running = this.#running;
    if (!running) return;
    const { program, data, timeMs } = running.job;
    try {
      const compiled = context.unwrapResult(context.evalCode(program, PROGRAM_FILE, { strict: true }));
      const input = context.newString(data);
      running.deadline = performance.now() + timeMs;
      context.unwrapResult(context.callFunction(this.#start, context.undefined, compiled, input));
      while (!running.outcome && context.runtime.hasPendingJob()) context.runtime.executePendingJobs(1);
    } catch (error) {
      this.#settle({ failure: classify({ message: messageOf(error) }) });
    }
  }

  #settle(outcome: Outcome): void {
    if (this.#running) this.#running.outcome ??= outcome;
  }

  #outOfTime(): boolean {
    if (!this.#running || performance.now() < this.#running.deadline) return false;
    this.#settle({ failure: { kind: 'time' } });
    return true;
  }
}

function classify({ message, stack = '', absent }: { message: string; stack?: string; absent?: string }): Failure {
  const line = Number(LINE_IN_STACK.exec(stack)?.[1]) || undefined;
  if (absent !== undefined) return { kind: 'absent', message: absent, line };
  if (/^(\w+: )?(out of memory|string too long)/.test(message)) return { kind: 'memory', line };
  if (/^(\w+: )?(stack overflow|Maximum call stack size)/.test(message)) return { kind: 'stack', line };
  return { kind: 'thrown', message, line };
}
