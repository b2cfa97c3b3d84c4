import type { DocumentIndex } from '../../../../store/document-index.ts';
import type { View } from '../indexing/indexed-files.ts';

/** A byte for each number: a quarter of the memory, and nearly the same order of results. */
export function packVector(vector: Float32Array): Uint8Array {
  const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), Number.MIN_VALUE);
  return new Uint8Array(Int8Array.from(vector, (value) => Math.round((value / largest) * 127)).buffer);
}

/** The passages' vectors from one model, kept in memory. */
export class Vectors {
  readonly embedder: string;
  readonly #index: DocumentIndex;
  readonly #byId = new Map<number, { vector: Int8Array; norm: number }>();
  #lastId = 0;

  constructor(index: DocumentIndex, embedder: string) {
    this.#index = index;
    this.embedder = embedder;
    index.useEmbedder(embedder);
  }

  /** The cosine for each passage of the view, by its place in `owners`, and whether every one of them has its vector. */
  compare(query: Float32Array, { owners, base, files }: View): { scores: Float32Array; complete: boolean } {
    for (const { id, vector: bytes } of this.#index.vectorsAfter(this.#lastId)) {
      const vector = new Int8Array(bytes);
      this.#byId.set(id, { vector, norm: Math.sqrt(vector.reduce((sum, value) => sum + value * value, 0)) || 1 });
      this.#lastId = id;
    }
    const scores = new Float32Array(owners.length);
    for (const [id, { vector, norm }] of this.#byId) {
      if (!owners[id - base] || vector.length !== query.length) continue;
      let sum = 0;
      for (let at = 0; at < query.length; at++) sum += (query[at] as number) * (vector[at] as number);
      scores[id - base] = sum / norm;
    }
    return { scores, complete: files.every(({ first, count }) => first + count - 1 <= this.#lastId) };
  }

  /** Forgets the vectors of removed passages, once they are most of those in memory. */
  prune(passageCount: number): void {
    if (this.#byId.size <= passageCount * 2) return;
    this.#byId.clear();
    this.#lastId = 0;
  }
}
