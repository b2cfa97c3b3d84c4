const SLOT_BITS = 19;
const SLOTS = 2 ** SLOT_BITS;
const POOL_QUADS = 2 ** 21;
const LONGEST_KEPT = 255;
const OUTPUT_BYTES = 2 ** 16;

/**
 * Rewrites a text piece by piece between its spaces, remembering what became of each piece. It works on bytes, four at
 * a time, since making a string of every word and finding it in a Map took more time than all the rest of reading a document.
 */
export class WordCache {
  readonly #rewrite: (piece: string) => string;
  /** Open addressing: a slot has the place of an entry in the pool, or 0. */
  readonly #slots = new Int32Array(SLOTS);
  /** Entries, each of them a piece that ends in one to four zero bytes, its result's length and the result. */
  readonly #pool = new Int32Array(POOL_QUADS);
  readonly #poolBytes = Buffer.from(this.#pool.buffer);
  #poolEnd = 1;
  #entries = 0;
  /** The piece that is being looked up, as the pool would have it. */
  readonly #piece = new Int32Array(LONGEST_KEPT);
  readonly #output = Buffer.alloc(OUTPUT_BYTES);
  readonly #outputView = viewOf(this.#output);

  constructor(rewrite: (piece: string) => string) {
    this.#rewrite = rewrite;
  }

  /** The results of the text's pieces, one after another. */
  apply(text: string): string {
    const bytes = Buffer.from(`${text}    `);
    const input = viewOf(bytes);
    const [pool, piece, output] = [this.#pool, this.#piece, this.#outputView];
    let result = '';
    let written = 0;
    for (let start = 0, end = 0; start < bytes.length - 4; start = ++end) {
      let hash = 0;
      let quads = 0;
      for (let length = 4; length === 4; end += length) {
        let quad = input.getInt32(end, true);
        // The lowest bit that is set is in the first byte that is a space or a control character.
        const breaks = (quad - 0x21212121) & ~quad & 0x80808080;
        if (breaks !== 0) {
          length = (31 - Math.clz32(breaks & -breaks)) >> 3;
          quad &= (1 << (length * 8)) - 1;
        }
        if (quads < LONGEST_KEPT) piece[quads++] = quad;
        hash = Math.imul(hash ^ (hash >>> 15) ^ quad, 0x9e3779b1);
      }
      if (end === start) continue;
      const slot = end - start > LONGEST_KEPT ? undefined : this.#slotOf(quads, hash);
      const entry = slot === undefined ? 0 : (this.#slots[slot] as number);
      let added = '';
      if (entry === 0) {
        added = this.#rewrite(bytes.toString('utf8', start, end));
        if (slot !== undefined) this.#keep(slot, quads, added);
      } else {
        const length = pool[entry + quads] as number;
        for (let copied = 0, from = entry + quads + 1; copied < length; copied += 4)
          output.setInt32(written + copied, pool[from++] as number, true);
        written += length;
      }
      if (added || written > OUTPUT_BYTES - 2 * LONGEST_KEPT) {
        result += this.#output.toString('utf8', 0, written) + added;
        written = 0;
      }
    }
    return result + this.#output.toString('utf8', 0, written);
  }

  /** The slot that has the piece, or the empty one where it belongs. */
  #slotOf(quads: number, hash: number): number {
    for (let slot = hash >>> (32 - SLOT_BITS); ; slot = (slot + 1) % SLOTS) {
      const entry = this.#slots[slot] as number;
      let same = 0;
      while (same < quads && this.#pool[entry + same] === this.#piece[same]) same++;
      if (entry === 0 || same === quads) return slot;
    }
  }

  #keep(slot: number, quads: number, result: string): void {
    const length = Buffer.byteLength(result);
    if (length > LONGEST_KEPT) return;
    const entry = this.#poolEnd;
    this.#poolEnd += quads + 1 + Math.ceil(length / 4);
    if (this.#poolEnd > POOL_QUADS || ++this.#entries > SLOTS / 2) {
      this.#slots.fill(0);
      [this.#poolEnd, this.#entries] = [1, 0];
      return;
    }
    this.#slots[slot] = entry;
    for (let at = 0; at < quads; at++) this.#pool[entry + at] = this.#piece[at] as number;
    this.#pool[entry + quads] = length;
    const from = entry + quads + 1;
    this.#poolBytes.write(result, from * 4);
    // This changes something only on a big-endian machine.
    for (let at = from; at < this.#poolEnd; at++) this.#pool[at] = this.#poolBytes.readInt32LE(at * 4);
  }
}

const viewOf = ({ buffer, byteOffset, length }: Buffer): DataView => new DataView(buffer, byteOffset, length);
