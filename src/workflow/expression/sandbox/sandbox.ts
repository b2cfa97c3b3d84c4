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

export interface Watcher {
  log?(line: string): void;
  shouldStop?(): boolean;
  /** Sees all that may differ from one run to the next, except the time, and may give another value in its place. */
  chance?<Value>(draw: () => Value): Value;
  now?(): number | undefined;
}

/**
 * One QuickJS engine. After each job its memory is put back as it was before the first, so nothing carries over, no
 * handle needs freeing, and a job can be stopped at any instruction.
 */
export class Sandbox {
  readonly #engine: Engine;
  readonly #start: QuickJSHandle;
  readonly #partner: QuickJSHandle | undefined;
  readonly #restore: () => void;
  #onSwollen: (() => void) | undefined;
  #watcher: Watcher = {};
  #deadline = Number.POSITIVE_INFINITY;
  #outcome: Outcome | undefined;

  /**
   * `partner` lets a program wait for things outside, as a script does for its calls. It evaluates to a function. Called
   * with nothing that gives what the program asks for, or `null`, and it is called with each answer.
   */
  static async open(memoryBytes: number, onSwollen: () => void, partner?: string): Promise<Sandbox> {
    return new Sandbox(await startQuickJs(memoryBytes), onSwollen, partner);
  }

  private constructor(engine: Engine, onSwollen: () => void, partner: string | undefined) {
    const { context } = engine;
    this.#engine = engine;
    this.#onSwollen = onSwollen;
    engine.onTick = () => this.#tick();
    engine.now = () => this.#watcher.now?.();
    context.runtime.setMaxStackSize(STACK_BYTES);
    const read = (handle: QuickJSHandle): string => context.getString(handle);
    const hooks = Object.entries<(value: QuickJSHandle, more: QuickJSHandle) => QuickJSHandle | undefined>({
      host: (request) => context.newString(this.#draw(() => callHost(read(request)))),
      random: () => context.newNumber(this.#draw(Math.random)),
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
    if (partner) this.#partner = context.unwrapResult(context.evalCode(partner, 'partner', { strict: true }));
    this.#restore = takeSnapshot(engine);
  }

  /** Gives the outcome, or with a partner what the program asks for. Then `resume` or `reset` must follow. */
  begin({ program, data, timeMs }: Job, watcher: Watcher): Outcome | string {
    const { context, maximumBytes, newValue } = this.#engine;
    this.#watcher = watcher;
    return this.#advance(timeMs, () => {
      // Converting the data cannot be stopped, so what would not fit is refused first.
      if (3 * Buffer.byteLength(data) > maximumBytes) throw new Error('out of memory');
      const compiled = context.unwrapResult(context.evalCode(program, PROGRAM_FILE, { strict: true }));
      context.unwrapResult(context.callFunction(this.#start, context.undefined, compiled, newValue(data)));
    });
  }

  /** For a sandbox with no partner. */
  run(job: Job, watcher: Watcher = {}): Outcome {
    return this.begin(job, watcher) as Outcome;
  }

  resume(answer: string, timeMs: number): Outcome | string {
    const { context } = this.#engine;
    return this.#advance(timeMs, () => {
      // This fails cleanly where copying the text in would not.
      if (answer.length > UNCHECKED_TEXT)
        context.unwrapResult(context.evalCode(`void new ArrayBuffer(${3 * Buffer.byteLength(answer)})`));
      this.#engine.callWithText(this.#partner as QuickJSHandle, answer);
    });
  }

  reset(): void {
    this.#outcome = undefined;
    this.#watcher = {};
    this.#restore();
    if (this.#engine.memory.buffer.byteLength > SWOLLEN_BYTES) {
      this.#onSwollen?.();
      this.#onSwollen = undefined;
    }
  }

  #advance(timeMs: number, push: () => void): Outcome | string {
    const engine = this.#engine;
    this.#deadline = performance.now() + timeMs;
    try {
      push();
      do {
        while (!this.#outcome && engine.hasJob()) engine.runJob();
        const asked = this.#partner && !this.#outcome ? engine.callWithText(this.#partner) : 'null';
        if (asked === '') throw new Error('out of memory');
        if (asked !== 'null' && !this.#outcome) return asked;
      } while (!this.#outcome && engine.hasJob());
    } catch (error) {
      this.#settle({ failure: classify({ message: messageOf(error) }) });
    }
    const outcome = this.#outcome ?? { failure: { kind: 'thrown', message: 'It awaits a promise that never settles' } };
    this.reset();
    return outcome;
  }

  #draw<Value>(draw: () => Value): Value {
    return this.#watcher.chance ? this.#watcher.chance(draw) : draw();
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
