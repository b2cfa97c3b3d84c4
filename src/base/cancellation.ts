import type { PatchbayError } from './errors.ts';

type Listener = (reason: PatchbayError) => void;

/** Stops work in progress. An AbortController costs as much as a whole small call, so one is made only on demand. */
export class Cancellation {
  reason: PatchbayError | undefined;
  /** A list, since a Set that changes this often holds on to what has left it: see in-flight.ts. */
  #listeners: Listener[] | undefined;
  #controller: AbortController | undefined;

  cancel(reason: PatchbayError): void {
    if (this.reason) return;
    this.reason = reason;
    this.#controller?.abort(reason);
    // One listener may stop another from listening.
    for (let listener = this.#listeners?.shift(); listener; listener = this.#listeners?.shift()) listener(reason);
  }

  /** Calls the listener once, at once if already cancelled. Returns the function that stops listening. */
  onCancel(listener: Listener): () => void {
    if (this.reason) listener(this.reason);
    else if (this.#listeners) this.#listeners.push(listener);
    else this.#listeners = [listener];
    return () => {
      const at = this.#listeners?.indexOf(listener) ?? -1;
      if (at >= 0) this.#listeners?.splice(at, 1);
    };
  }

  throwIfCancelled(): void {
    if (this.reason) throw this.reason;
  }

  /** For libraries that take an AbortSignal. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.reason) this.#controller.abort(this.reason);
    return this.#controller.signal;
  }

  /** Settles as the work does, or rejects on cancellation without waiting for it. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const stopListening = this.onCancel(reject);
      work.then(
        (value) => {
          stopListening();
          resolve(value);
        },
        (error) => {
          stopListening();
          reject(error);
        },
      );
    });
  }

  async sleep(milliseconds: number): Promise<void> {
    let timer: NodeJS.Timeout | undefined;
    const elapsed = new Promise((resolve) => {
      timer = setTimeout(resolve, milliseconds);
    });
    await this.race(elapsed).finally(() => clearTimeout(timer));
  }
}
