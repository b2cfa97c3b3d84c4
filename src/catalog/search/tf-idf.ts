/** Cosine similarity of TF-IDF vectors, with logarithmic term counts, over documents that are lists of terms. */
export class TfIdf {
  readonly #postings = new Map<string, { documents: number[]; weights: number[] }>();
  readonly #documentCounts = new Map<string, number>();
  readonly #size: number;

  constructor(documents: readonly string[][]) {
    this.#size = documents.length;
    for (const terms of documents) count(new Set(terms), this.#documentCounts);
    documents.forEach((terms, document) => {
      for (const [term, weight] of this.#unitVector(terms)) {
        const posting = this.#postings.get(term) ?? { documents: [], weights: [] };
        this.#postings.set(term, posting);
        posting.documents.push(document);
        posting.weights.push(weight);
      }
    });
  }

  #unitVector(terms: readonly string[]): Map<string, number> {
    const vector = count(terms, new Map());
    let squares = 0;
    for (const [term, times] of vector) {
      const rarity = 1 + Math.log((1 + this.#size) / (1 + (this.#documentCounts.get(term) ?? 0)));
      const weight = (1 + Math.log(times)) * rarity;
      vector.set(term, weight);
      squares += weight * weight;
    }
    for (const [term, weight] of vector) vector.set(term, weight / Math.sqrt(squares));
    return vector;
  }

  /** Every document's similarity to the query, from 0 to 1, in the order given. */
  score(query: readonly string[]): Float64Array {
    const scores = new Float64Array(this.#size);
    for (const [term, weight] of this.#unitVector(query)) {
      const posting = this.#postings.get(term);
      posting?.documents.forEach((document, at) => {
        scores[document] = (scores[document] ?? 0) + weight * (posting.weights[at] ?? 0);
      });
    }
    return scores;
  }
}

function count(terms: Iterable<string>, counts: Map<string, number>): Map<string, number> {
  for (const term of terms) counts.set(term, (counts.get(term) ?? 0) + 1);
  return counts;
}
