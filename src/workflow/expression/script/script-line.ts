/** Takes the JSON of the calls that the script has made, and the function that sends it one reply. */
export type OnCalls = (calls: string, reply: (json: string) => void) => void;

/** Carries a script's calls out, and keeps their replies for whichever thread it runs on by then. */
export class ScriptLine {
  readonly #onCalls: OnCalls;
  #replies: string[] = [];
  #listener: (() => void) | undefined;

  constructor(onCalls: OnCalls) {
    this.#onCalls = onCalls;
  }

  send(calls: string): void {
    if (calls !== '[]') this.#onCalls(calls, this.#reply);
  }

  /** The listener is called whenever there are replies to take. */
  listen(listener: (() => void) | undefined): void {
    this.#listener = listener;
    this.#tell();
  }

  /** The replies so far, with commas between them. */
  take(): string {
    const replies = this.#replies.join();
    this.#replies = [];
    return replies;
  }

  // Calls that are committed together end together, and waking the script costs more than a reply does.
  readonly #reply = (json: string): void => {
    if (this.#replies.push(json) === 1) process.nextTick(this.#tell);
  };

  readonly #tell = (): void => {
    if (this.#replies.length > 0) this.#listener?.();
  };
}
