import type { Reply, ReplyBatch } from './messages.ts';

const NEWLINE = 10;

export interface ReplyListener {
  /** Says whether the rows of this reply, which have yet to arrive, are to be kept. */
  wants(id: number, bytes: number): boolean;
  /** `bodies` has the rows of each reply, where they were wanted. */
  receive(batch: ReplyBatch, bodies: (Buffer | undefined)[]): void;
}

const sizeOf = (reply: Reply): number => (reply.length === 2 ? 0 : reply[1]);
const joined = (pieces: Buffer[]): Buffer => (pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces));

/** Reads what a child process writes: each batch is a line of JSON, and then the rows of its replies, end to end. */
export class ReplyReader {
  readonly #listener: ReplyListener;
  #batch: ReplyBatch | undefined;
  #bodies: (Buffer | undefined)[] = [];
  /** Of the line or body that is arriving. It is undefined while unwanted rows pass. */
  #pieces: Buffer[] | undefined = [];
  #missing = 0;

  constructor(listener: ReplyListener) {
    this.#listener = listener;
  }

  read(chunk: Buffer): void {
    for (let at = 0; at < chunk.length; ) {
      if (this.#batch) {
        const piece = chunk.subarray(at, at + this.#missing);
        this.#pieces?.push(piece);
        this.#missing -= piece.length;
        at += piece.length;
        if (this.#missing > 0) return;
        this.#bodies.push(this.#pieces && joined(this.#pieces));
      } else {
        const end = chunk.indexOf(NEWLINE, at);
        const pieces = this.#pieces ?? [];
        pieces.push(chunk.subarray(at, end < 0 ? undefined : end));
        if (end < 0) return;
        this.#batch = JSON.parse(joined(pieces).toString()) as ReplyBatch;
        at = end + 1;
      }
      this.#awaitNext(this.#batch);
    }
  }

  #awaitNext(batch: ReplyBatch): void {
    for (let reply = batch.replies[this.#bodies.length]; reply; reply = batch.replies[this.#bodies.length]) {
      this.#missing = sizeOf(reply);
      if (this.#missing > 0) {
        this.#pieces = this.#listener.wants(reply[0], this.#missing) ? [] : undefined;
        return;
      }
      this.#bodies.push(undefined);
    }
    const bodies = this.#bodies;
    [this.#batch, this.#bodies, this.#pieces] = [undefined, [], []];
    this.#listener.receive(batch, bodies);
  }
}
