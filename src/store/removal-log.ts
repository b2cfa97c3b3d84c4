import type { Log } from '../base/log.ts';
import { formatBytes } from '../base/quantities.ts';
import type { Removed } from './upkeep.ts';

const EVERY_MS = 60_000;
const NAMED = 5;

/** Tells of records that were removed for size. A full store loses some in every round, so rounds are added up. */
export class RemovalLog {
  readonly #log: Log;
  readonly #untold: Removed = new Map();
  #toldAt = -Infinity;

  constructor(log: Log) {
    this.#log = log;
  }

  add(removed: Removed, size: number): void {
    for (const [caller, count] of removed) this.#untold.set(caller, (this.#untold.get(caller) ?? 0) + count);
    if (this.#untold.size === 0 || performance.now() - this.#toldAt < EVERY_MS) return;
    const counts = [...this.#untold].sort(([, a], [, b]) => b - a);
    const total = counts.reduce((sum, [, count]) => sum + count, 0);
    const whose = counts.slice(0, NAMED).map(([caller, count]) => `${count} of ${caller}`);
    if (counts.length > NAMED) whose.push('and others');
    this.#log.warn(
      `Removed ${total} record${total === 1 ? '' : 's'} (${whose.join(', ')}) to stay within retention.size, ${formatBytes(size)}. Raise it in patchbay.yaml to keep more.`,
    );
    this.#untold.clear();
    this.#toldAt = performance.now();
  }
}
