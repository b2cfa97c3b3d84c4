import type { Readable } from 'node:stream';

const WINDOW_MS = 100;
const BYTES_PER_WINDOW = 400_000;
/** A short line costs as much to handle as this many bytes. */
const LEAST_LINE_COST = 200;

/** Reads what nobody asked for, such as log lines, only so fast. A service that floods slows itself and no other. */
export class Throttle {
  readonly #stream: Readable;
  readonly #onFlood: () => void;
  #spent = 0;
  #windowStart = 0;

  constructor(stream: Readable, onFlood: () => void) {
    this.#stream = stream;
    this.#onFlood = onFlood;
  }

  /** Says whether there is still room for this line. */
  charge(bytes: number): boolean {
    this.#spent += Math.max(bytes, LEAST_LINE_COST);
    return this.#spent - bytes <= BYTES_PER_WINDOW;
  }

  /** Called after each chunk. */
  settle(): void {
    if (this.#spent === 0) return;
    const now = performance.now();
    const flooding = this.#spent > BYTES_PER_WINDOW;
    if (flooding || now - this.#windowStart > WINDOW_MS) {
      this.#spent = 0;
      this.#windowStart = now;
    }
    if (!flooding) return;
    this.#onFlood();
    this.#stream.pause();
    setTimeout(() => this.#stream.resume(), WINDOW_MS);
  }
}
