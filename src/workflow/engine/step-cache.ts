import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { writeJson } from '../../base/exact-json.ts';
import type { Mask } from '../../base/secrets.ts';
import type { RunHost } from './run-host.ts';
import type { StepContext } from './step-context.ts';
import type { Step } from './step-kind.ts';

/** Outputs of steps with a `cache`, bounded by size. Each version of a file has steps of its own, so none is shared. */
export class StepCache {
  readonly #outputs: LRUCache<string, { output: unknown; masks?: Mask[]; verdicts: RunHost['verdicts'] }>;
  readonly #personalSteps = new WeakSet<Step>();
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
    const { credentials } = host;
    const keyFor = (owner: unknown): string =>
      createHash('sha256')
        .update(writeJson([this.#numberOf(step), owner, input]))
        .digest('base64');
    // What a caller's own credential fetched is never shared, and ends when they disconnect or connect another account.
    const ownKey = (version: string): string => keyFor([host.callerKey, version]);
    const { version, uses } = credentials;
    const key = keyFor(step.cache?.shared ? null : host.callerKey);
    const hit = (this.#personalSteps.has(step) && this.#outputs.get(ownKey(version))) || this.#outputs.get(key);
    // An output that rules have shaped is only for callers whom those rules treat the same.
    if (hit?.verdicts.every(([rule, verdict]) => host.admits(rule) === verdict)) {
      if (hit.masks) credentials.adopt(hit.masks);
      context.trace.note({ cached: true });
      return hit.output;
    }
    const output = await compute();
    // The steps in a block may read what earlier ones fetched.
    const isPersonal = credentials.uses !== uses || (step.nests && host.personal);
    if (isPersonal) this.#personalSteps.add(step);
    const masks = isPersonal ? [...credentials.used] : undefined;
    const entry = { output, masks, verdicts: host.verdicts };
    // Whether a called tool writes, asks for an answer that is good only once, or has sensitive fields is known only once it has run.
    if (!context.wrote && !(step.action.delegates && (host.isDurable || host.sensitive)))
      this.#outputs.set(isPersonal ? ownKey(version) : key, entry, { ttl: step.cache?.forMs });
    return output;
  }

  #numberOf(step: Step): number {
    const number = this.#stepNumbers.get(step) ?? ++this.#stepsSeen;
    this.#stepNumbers.set(step, number);
    return number;
  }
}
