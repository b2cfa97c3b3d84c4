import type { Embedder } from '../../../../base/text/meaning.ts';
import type { IndexThread } from './index-thread.ts';

const PASSAGES_PER_REQUEST = 32;
const PAUSE_AFTER_FAILURE_MS = 30_000;

/** Gives each passage its vector, in the background, whenever the workspace has an `embeddings` model. */
export class Embedding {
  /** Why the latest attempt failed. It may quote a passage, so it is not for callers. */
  failure: string | undefined;
  readonly #thread: IndexThread;
  readonly #embedder: () => Embedder | undefined;
  readonly #closing = new AbortController();
  #running: Promise<void> | undefined;
  #failedAt = 0;

  constructor(thread: IndexThread, embedder: () => Embedder | undefined) {
    this.#thread = thread;
    this.#embedder = embedder;
    thread.onChange = () => Date.now() - this.#failedAt > PAUSE_AFTER_FAILURE_MS && void this.catchUp();
  }

  /** Settles when every passage that is indexed by then has its vector, or the model has failed. */
  catchUp(): Promise<void> {
    this.#running ??= this.#embedAll().finally(() => {
      this.#running = undefined;
    });
    return this.#running;
  }

  close(): void {
    this.#closing.abort();
  }

  async #embedAll(): Promise<void> {
    try {
      for (let embedder = this.#embedder(); embedder; embedder = this.#embedder()) {
        const passages = await this.#thread.ask('toEmbed', embedder.id, PASSAGES_PER_REQUEST);
        if (passages.length === 0) break;
        const vectors = await this.#embed(
          embedder,
          passages.map(({ text }) => text),
        );
        await this.#thread.ask(
          'addVectors',
          embedder.id,
          passages.map(({ id }, at) => [id, vectors[at] as Float32Array]),
        );
      }
      this.failure = undefined;
    } catch (error) {
      this.failure = Object(error).message;
      this.#failedAt = Date.now();
    }
  }

  /** A model that refuses a batch, or a text as too long, may take less. One that is down refuses a single word too. */
  async #embed(embedder: Embedder, texts: string[]): Promise<Float32Array[]> {
    const { signal } = this.#closing;
    try {
      return await embedder.embed(texts, signal);
    } catch (error) {
      const [text = ''] = texts;
      if (Object(error).retry || (texts.length === 1 && text.length < 20)) throw error;
      await embedder.embed(['test'], signal);
      if (texts.length === 1) return this.#embed(embedder, [text.slice(0, text.length / 2)]);
      const half = texts.length >> 1;
      return [
        ...(await this.#embed(embedder, texts.slice(0, half))),
        ...(await this.#embed(embedder, texts.slice(half))),
      ];
    }
  }
}
