const NEWLINE = 10;
export const EDGE_BYTES = 200;

export interface LineEvents {
  line(text: string): void;
  /** A line past the limit has ended. Only its two ends were kept. */
  overlong(head: string, tail: string): void;
}

/**
 * Splits a stream into lines, holding no more than `mostBytes` of any one. `readline` has no bound, and `split2` drops a
 * long line without a word. This keeps its two ends, where the id of the request to fail is found.
 */
export class LineReader {
  readonly #mostBytes: () => number;
  readonly #events: LineEvents;
  #parts: Buffer[] = [];
  #size = 0;
  #edges: { head: string; tail: Buffer } | undefined;

  constructor(mostBytes: () => number, events: LineEvents) {
    this.#mostBytes = mostBytes;
    this.#events = events;
  }

  /** It is inside a line past the limit. */
  get skipping(): boolean {
    return this.#edges !== undefined;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      if (this.#size === 0 && end - start <= this.#mostBytes()) this.#events.line(chunk.toString('utf8', start, end));
      else {
        this.#hold(chunk.subarray(start, end));
        this.end();
      }
      start = end + 1;
    }
    if (start < chunk.length) this.#hold(chunk.subarray(start));
  }

  /** Ends the line in progress, if there is one. */
  end(): void {
    if (this.#edges) this.#events.overlong(this.#edges.head, this.#edges.tail.toString());
    else if (this.#size > 0) this.#events.line(Buffer.concat(this.#parts).toString());
    this.#parts = [];
    this.#size = 0;
    this.#edges = undefined;
  }

  #hold(part: Buffer): void {
    this.#size += part.length;
    if (this.#edges) {
      this.#edges.tail = Buffer.concat([this.#edges.tail, part.subarray(-EDGE_BYTES)]).subarray(-EDGE_BYTES);
      return;
    }
    this.#parts.push(part);
    if (this.#size <= this.#mostBytes()) return;
    const head = Buffer.concat(this.#parts, Math.min(EDGE_BYTES, this.#size)).toString();
    this.#edges = { head, tail: Buffer.concat(this.#parts.slice(-EDGE_BYTES)).subarray(-EDGE_BYTES) };
    this.#parts = [];
  }
}
