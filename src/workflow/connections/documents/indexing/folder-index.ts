import { EventEmitter, once } from 'node:events';
import { PatchbayError } from '../../../../base/errors.ts';
import { DocumentIndex, type IndexedFile } from '../../../../store/document-index.ts';
import { type FoundPassage, search } from '../ranking/search.ts';
import { packVector, Vectors } from '../ranking/vectors.ts';
import type { ReadingLimits } from '../reading/reader.ts';
import { isInScope, matchesAny, type Scope } from '../scope.ts';
import { findFile, type Listing, listFiles, type Part, readPart } from './browse.ts';
import { fileOf, IndexedFiles } from './indexed-files.ts';
import { Indexer } from './indexer.ts';

/** How long after the index falls behind its folder a request still waits for it. */
const PATIENCE_MS = 5000;

export interface IndexStatus {
  /** Whether the folder has been looked through, and all that was found has been read. */
  complete: boolean;
  documents: number;
  passages: number;
  /** Files that are yet to be read. */
  waiting: number;
  skipped: { path: string; reason: string }[];
  /** Those of the given patterns that name no file. */
  unmatched: string[];
}

export interface SearchRequest {
  query: string;
  limit: number;
  /** The query's vector, with the id of the model that made it. */
  meaning?: { embedder: string; vector: Float32Array };
}

export interface SearchResult {
  passages: FoundPassage[];
  notice?: string;
}

export const withNotice = <Result extends { notice?: string }>(result: Result, notice: string | undefined): Result =>
  notice ? { ...result, notice: result.notice ? `${notice} ${result.notice}` : notice } : result;

/** All that can be asked of one folder. It lives in a thread of its own. */
export class FolderIndex {
  readonly #index: DocumentIndex;
  readonly #files: IndexedFiles;
  readonly #indexer: Indexer;
  readonly #events = new EventEmitter().setMaxListeners(0);
  #vectors: Vectors | undefined;

  constructor(folder: string, indexFile: string, limits: ReadingLimits, changed: () => void) {
    this.#index = new DocumentIndex(indexFile);
    this.#files = new IndexedFiles(this.#index);
    this.#indexer = new Indexer(folder, this.#files, limits, () => this.#events.emit('change'));
    this.#events.on('change', changed);
  }

  setLimits(limits: ReadingLimits): void {
    this.#indexer.limits = limits;
  }

  async search(scope: Scope, { query, limit, meaning }: SearchRequest): Promise<SearchResult> {
    const notice = await this.waitFor(scope);
    const view = this.#viewOf(scope, notice);
    const compared = meaning && this.#vectorsOf(meaning.embedder).compare(meaning.vector, view);
    const passages = search(this.#index, view, query, limit, compared?.scores);
    const partial =
      compared?.complete === false ? 'Some passages are so far found only by keywords, not by meaning.' : undefined;
    return withNotice(withNotice<SearchResult>({ passages }, partial), notice);
  }

  async read(scope: Scope, path: string, part: Part): Promise<{ path: string; title: string; text: string }> {
    const notice = await this.waitFor({ ...scope, folder: path });
    const inScope = isInScope(scope);
    const all = this.#files.current();
    const exact = all.get(path);
    let file: IndexedFile;
    try {
      file = findFile(exact && inScope(path) ? [exact] : [...all.values()].filter((one) => inScope(one.path)), path);
    } catch (error) {
      if (!notice) throw error;
      throw new PatchbayError('service_unavailable', `"${path}" is not in the index yet. Try again shortly.`, {
        retry: 'transient',
      });
    }
    const text = readPart(file, this.#index.passages(file.first, file.count), part);
    return { path: file.path, title: file.title ?? '', text: notice ? `${text}\n[${notice}]` : text };
  }

  async list(scope: Scope, offset = 0): Promise<Listing> {
    const notice = await this.waitFor(scope);
    return withNotice(listFiles(this.#viewOf(scope, notice).files, scope.folder ?? '', offset), notice);
  }

  status(scope: Scope, patterns: string[] = []): IndexStatus {
    this.#assertReadable();
    const { pending, behindSince } = this.#indexer;
    const inScope = isInScope(scope);
    const files = [...this.#files.current().values()].filter(({ path }) => inScope(path) && !pending.has(path));
    const skipped = files.flatMap(({ path, problem }) => (problem ? { path, reason: problem } : []));
    const complete = behindSince === undefined;
    const namesNone = (pattern: string): boolean => !files.map(({ path }) => path).some(matchesAny([pattern]));
    return {
      complete,
      documents: files.length - skipped.length,
      passages: files.reduce((sum, { count }) => sum + count, 0),
      waiting: this.#countWaiting(scope),
      skipped: skipped.sort((one, other) => (one.path < other.path ? -1 : 1)),
      unmatched: complete ? patterns.filter(namesNone) : [],
    };
  }

  /** The next passages that need a vector from this model, each with its title and heading before its text. */
  toEmbed(embedder: string, limit: number): { id: number; text: string }[] {
    const vectors = this.#vectorsOf(embedder);
    const view = this.#files.view({ hidden: [] });
    vectors.prune(view.passageCount);
    return this.#index.passagesWithoutVectors(limit).map(({ id, heading, text }) => ({
      id,
      text: [...new Set([fileOf(view, id)?.title, heading, text])].filter(Boolean).join('\n'),
    }));
  }

  addVectors(embedder: string, vectors: [id: number, vector: Float32Array][]): void {
    if (embedder === this.#vectors?.embedder)
      this.#index.addVectors(vectors.map(([id, vector]) => [id, packVector(vector)]));
  }

  close(): void {
    this.#indexer.close();
    this.#index.close();
  }

  #vectorsOf(embedder: string): Vectors {
    if (this.#vectors?.embedder !== embedder) this.#vectors = new Vectors(this.#index, embedder);
    return this.#vectors;
  }

  #viewOf(scope: Scope, incomplete: string | undefined) {
    const view = this.#files.view(scope);
    if (
      view.files.length > 0 ||
      !scope.folder ||
      incomplete ||
      this.#files.view({ hidden: scope.hidden }).files.length === 0
    )
      return view;
    throw new PatchbayError(
      'not_found',
      `There are no documents in "${scope.folder}". Leave the folder out, or give one from a path.`,
    );
  }

  /** Waits briefly for the files in the scope. Gives a notice if some are still to be read. */
  async waitFor(scope: Scope): Promise<string | undefined> {
    const indexer = this.#indexer;
    const leftMs = (indexer.behindSince ?? 0) + PATIENCE_MS - Date.now();
    const signal = leftMs > 0 ? AbortSignal.timeout(leftMs) : undefined;
    while (signal && !signal.aborted && (indexer.unscanned || this.#countWaiting(scope) > 0))
      await once(this.#events, 'change', { signal }).catch(() => {});
    this.#assertReadable();
    const count = this.#countWaiting(scope);
    if (indexer.scanned && count === 0) return undefined;
    const unread = count > 0 ? `${count} file${count > 1 ? 's are' : ' is'} still to be read` : 'it is being built';
    return `The index is incomplete: ${unread}. Ask again later for everything.`;
  }

  #countWaiting(scope: Scope): number {
    const { pending } = this.#indexer;
    if (scope.hidden.length === 0 && !scope.folder) return pending.size;
    return [...pending.keys()].filter(isInScope(scope)).length;
  }

  #assertReadable(): void {
    const { failure } = this.#indexer;
    if (!failure) return;
    const cause = failure === 'ENOENT' ? 'does not exist' : `cannot be read (${failure})`;
    throw new PatchbayError('connection_failed', `The folder ${cause}. Check "documents" in the server's file.`);
  }
}
