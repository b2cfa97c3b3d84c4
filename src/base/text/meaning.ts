/** The workspace's `embeddings` model. */
export interface Embedder {
  /** Vectors can be compared only when they have the same id. */
  readonly id: string;
  /** A vector of length 1 for each text, in order. Fails with `model_error`, whose message a caller may see. */
  embed(texts: readonly string[], signal?: AbortSignal): Promise<Float32Array[]>;
}

/** The cosine of two vectors of length 1. */
export function similarity(one: Float32Array, other: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < one.length; at++) sum += (one[at] as number) * (other[at] as number);
  return sum;
}

/** Small, so that the first few of either ranking beat what is middling in both. */
const RANK_OFFSET = 10;

/** Reciprocal rank fusion of lists that are each best first. A tie goes to the earlier list. */
export function fuseRankings<Item>(...rankings: (readonly Item[])[]): Item[] {
  const scores = new Map<Item, number>();
  for (const ranking of rankings) {
    for (const [rank, item] of ranking.entries()) scores.set(item, (scores.get(item) ?? 0) + 1 / (RANK_OFFSET + rank));
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([item]) => item);
}
