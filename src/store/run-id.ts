import { randomBytes } from 'node:crypto';

/** Tells this process's runs from those of others that share the store. */
export const newProcessTag = (): string => randomBytes(4).readUInt32BE().toString(36).padStart(7, '0').slice(1);

/** The smallest id that a run started at this time can have. */
export const firstIdAt = (time: number): string => Math.max(0, Math.floor(time)).toString(36).padStart(9, '0');

const COUNTERS = Array.from({ length: 36 * 36 }, (_, count) => count.toString(36).padStart(2, '0'));

/** Ids sort by start time, so every index on them grows at its end and a time filter is a range. They are not secret. */
export class RunIds {
  #tag: string;
  #lastNow = 0;
  #time = 0;
  #prefix = '';
  #count = 0;

  constructor(processTag: string) {
    this.#tag = processTag;
  }

  next(now: number): string {
    if (now < this.#lastNow) {
      // Ids follow a clock that steps back. Those moments come twice, so a new tag keeps their ids apart.
      this.#tag = newProcessTag();
      this.#time = 0;
    }
    this.#lastNow = now;
    if (now > this.#time || this.#count === COUNTERS.length) {
      this.#time = Math.max(now, this.#time + 1);
      this.#prefix = firstIdAt(this.#time);
      this.#count = 0;
    }
    return this.#prefix + COUNTERS[this.#count++] + this.#tag;
  }
}
