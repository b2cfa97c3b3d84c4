import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { writeJson } from '../../base/exact-json.ts';
import type { StepContext } from './step-context.ts';
import type { Step } from './step-kind.ts';

/** Outputs of steps with a `cache`, bounded by size. Each version of a file has steps of its own, so none is shared. */
export class StepCache {
  readonly #outputs: LRUCache<string, { output: unknown }>;
  readonly #stepNumbers = new WeakMap<Step, number>();
  #stepsSeen = 0;

  constructor(maxBytes: number) {
    this.#outputs = new LRUCache({
      maxSize: maxBytes,
      sizeCalculation: (entry, key) => key.length + JSON.stringify(entry).length,
    });
  }

  async through(input: unknown, context: StepContext, compute: () => Promise<unknown>): Promise<unknown> {
    const { step, host } = context;
    const owner = step.cache?.shared ? null : host.callerKey;
    const key = createHash('sha256')
      .update(writeJson([this.#numberOf(step), owner, input]))
      .digest('base64');
    const hit = this.#outputs.get(key);
    if (hit) {
      context.trace.note({ cached: true });
      return hit.output;
    }
    const output = await compute();
    // Whether a called tool writes, asks for an answer that is good only once, or has sensitive fields is known only once it has run.
    if (!context.wrote && !(step.action.delegates && (host.isDurable || host.sensitive)))
      this.#outputs.set(key, { output }, { ttl: step.cache?.forMs });
    return output;
  }

  #numberOf(step: Step): number {
    const number = this.#stepNumbers.get(step) ?? ++this.#stepsSeen;
    this.#stepNumbers.set(step, number);
    return number;
  }
}
