const SLOTS = 2 ** 19;
const POOL_BYTES = 2 ** 23;
const LONGEST_KEPT = 255;
const SPACE = 32;
const OUTPUT_BYTES = 2 ** 16;

/**
 * Rewrites a text piece by piece between its spaces, remembering what became of each piece. It works on bytes, since
 * making a string of every word and finding it in a Map took more time than all the rest of reading a document.
 */
export class WordCache {
  readonly #rewrite: (piece: string) => string;
  /** Open addressing: a slot has the place of an entry in the pool, or 0. */
  readonly #slots = new Int32Array(SLOTS);
  /** Entries, each of them the piece's length, its result's length, the piece and the result. */
  readonly #pool = Buffer.alloc(POOL_BYTES);
  #poolEnd = 1;
  #entries = 0;
  readonly #output = Buffer.alloc(OUTPUT_BYTES);

  constructor(rewrite: (piece: string) => string) {
    this.#rewrite = rewrite;
  }

  /** The results of the text's pieces, one after another. */
  apply(text: string): string {
    const input = Buffer.from(`${text} `);
    const pool = this.#pool;
    const output = this.#output;
    let result = '';
    let written = 0;
    let start = 0;
    let hash = 0;
    for (let at = 0; at < input.length; at++) {
      const byte = input[at] as number;
      if (byte > SPACE) {
        hash = Math.imul(hash ^ byte, 0x9e3779b1);
        continue;
      }
      const found = at > start ? this.#find(input, start, at, hash >>> 13) : '';
      if (typeof found === 'number') {
        const from = found + 2 + at - start;
        const to = from + (pool[found + 1] as number);
        for (let copied = from; copied < to; copied++) output[written++] = pool[copied] as number;
      }
      if ((typeof found === 'string' && found) || written > OUTPUT_BYTES - LONGEST_KEPT) {
        result += output.toString('utf8', 0, written) + (typeof found === 'string' ? found : '');
        written = 0;
      }
      start = at + 1;
      hash = 0;
    }
    return result + output.toString('utf8', 0, written);
  }

  /** The place of the piece's entry, or its result if it is new. */
  #find(input: Buffer, start: number, end: number, firstSlot: number): number | string {
    const pool = this.#pool;
    const slots = this.#slots;
    const length = end - start;
    let slot = firstSlot;
    for (let entry = slots[slot]; entry; entry = slots[slot]) {
      let same = pool[entry] === length;
      for (let at = 0; same && at < length; at++) same = pool[entry + 2 + at] === input[start + at];
      if (same) return entry;
      slot = (slot + 1) % SLOTS;
    }
    const result = this.#rewrite(input.toString('utf8', start, end));
    const resultLength = Buffer.byteLength(result);
    if (length > LONGEST_KEPT || resultLength > LONGEST_KEPT) return result;
    const entry = this.#poolEnd;
    this.#poolEnd += 2 + length + resultLength;
    if (this.#poolEnd > POOL_BYTES || ++this.#entries > SLOTS / 2) {
      slots.fill(0);
      [this.#poolEnd, this.#entries] = [1, 0];
      return result;
    }
    slots[slot] = entry;
    pool.set([length, resultLength], entry);
    input.copy(pool, entry + 2, start, end);
    pool.write(result, entry + 2 + length);
    return result;
  }
}
