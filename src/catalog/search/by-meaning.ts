import { LRUCache } from 'lru-cache';
import type { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import { type Embedder, fuseRankings, similarity } from '../../base/text/meaning.ts';
import { wordsOf } from '../../base/text/words.ts';
import type { SearchableTool } from './tool-index.ts';

const LONGEST_TEXT = 500;
const MOST_BLENDED = 20;
const WAIT_MS = 3000;

/** Every save of any file builds the indexes again, and most tools are as they were. */
const known = new LRUCache<string, Float32Array>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: (vector) => vector.byteLength,
});

/** Ranks tools by the workspace's `embeddings`. */
export class ByMeaning<Tool extends SearchableTool> {
  readonly #tools: readonly Tool[];
  #vectors: { id: string; ready: Promise<Float32Array[]> } | undefined;

  constructor(tools: readonly Tool[]) {
    this.#tools = tools;
  }

  /** `byWords` with the tools of the nearest meaning blended in. It fails if the model does, or is slow. */
  async blend(
    query: string,
    byWords: Tool[],
    accept: (tool: Tool) => boolean,
    embedder: Embedder,
    cancellation: Cancellation,
  ): Promise<Tool[]> {
    let timer: NodeJS.Timeout | undefined;
    const tooSlow = new Promise<never>((_, reject) => {
      timer = setTimeout(() => reject(new PatchbayError('timeout', 'The embeddings are not ready yet.')), WAIT_MS);
    });
    const both = Promise.all([this.#embedTools(embedder), embedder.embed([query], cancellation.signal)]);
    const [vectors, [asked]] = await Promise.race([both, tooSlow]).finally(() => clearTimeout(timer));
    const scored = this.#tools
      .map((tool, at) => ({ tool, score: asked && vectors[at] ? similarity(asked, vectors[at]) : 0 }))
      .filter(({ tool }) => accept(tool))
      .sort((a, b) => b.score - a.score);
    // Every tool is somewhat near, so only those nearer than the usual one count.
    const usual = scored[scored.length >> 1]?.score ?? 0;
    const near = scored.slice(0, MOST_BLENDED).filter(({ score }) => score > usual);
    return fuseRankings(
      byWords,
      near.map(({ tool }) => tool),
    );
  }

  /** It goes on when a search stops waiting, and begins again after a failure. */
  #embedTools(embedder: Embedder): Promise<Float32Array[]> {
    if (this.#vectors?.id === embedder.id) return this.#vectors.ready;
    const texts = this.#tools.map(({ name, title, description }) =>
      `${wordsOf(name).join(' ')}: ${description ?? title ?? ''}`.slice(0, LONGEST_TEXT),
    );
    const keyOf = (text: string): string => `${embedder.id} ${text}`;
    const vectors = new Map(texts.map((text) => [text, known.get(keyOf(text))]));
    const missing = [...vectors].flatMap(([text, vector]) => (vector ? [] : text));
    const ready = embedder.embed(missing).then((made) => {
      for (const [at, text] of missing.entries()) {
        vectors.set(text, made[at]);
        known.set(keyOf(text), made[at]);
      }
      return texts.map((text) => vectors.get(text) as Float32Array);
    });
    ready.catch(() => {
      this.#vectors = undefined;
    });
    this.#vectors = { id: embedder.id, ready };
    return ready;
  }
}
