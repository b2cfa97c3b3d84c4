const AFTER_ERROR_MS = 1000;

/** Does a piece of work again and again, one pass at a time. Each pass says how long to wait before the next. */
export class Repeater {
  readonly #pass: () => Promise<number>;
  readonly #onError: (error: unknown) => void;
  #timer: NodeJS.Timeout | undefined;
  #current: Promise<void> = Promise.resolve();
  #stopped = false;

  constructor(pass: () => Promise<number>, onError: (error: unknown) => void, firstDelayMs = 0) {
    this.#pass = pass;
    this.#onError = onError;
    this.#passIn(firstDelayMs);
  }

  /** Resolves once the pass in progress has ended. */
  stop(): Promise<void> {
    this.#stopped = true;
    clearTimeout(this.#timer);
    return this.#current;
  }

  #passIn(delayMs: number): void {
    if (this.#stopped) return;
    this.#timer = setTimeout(() => {
      this.#current = this.#pass().then(
        (next) => this.#passIn(next),
        (error) => {
          this.#onError(error);
          this.#passIn(AFTER_ERROR_MS);
        },
      );
    }, delayMs).unref();
  }
}
