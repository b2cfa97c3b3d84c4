import { realpath } from 'node:fs/promises';
import { relative, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Cancellation } from '../../../base/cancellation.ts';
import { messageOf } from '../../../base/errors.ts';
import { leadsOutside } from '../../../base/leads-outside.ts';
import type { AllowRule } from '../../definition/rule-schema.ts';
import type { ConnectionSurroundings, OpenConnection } from '../connection.ts';
import type { Listing, Part } from './indexing/browse.ts';
import { Embedding } from './indexing/embedding.ts';
import type { IndexStatus, SearchResult } from './indexing/folder-index.ts';
import { IndexThread } from './indexing/index-thread.ts';
import { matchesAny, type Scope } from './scope.ts';

declare module '../connection.ts' {
  interface ConnectionTypes {
    documents: DocumentFolder;
  }
}

/** How long a search waits for the query's vector, and for passages that have none yet. */
const EMBEDDING_PATIENCE_MS = 5000;
const BACKLOG_PATIENCE_MS = 1000;

export interface DocumentsSettings {
  documents: string;
  allow?: Record<string, AllowRule>;
}

/** The caller, as far as `allow` is concerned. */
export interface Viewer {
  admits(rule: AllowRule): boolean;
}

export const SEES_ALL: Viewer = { admits: () => true };

interface Shared {
  thread: IndexThread;
  embedding: Embedding;
  users: number;
}

/** Connections to one folder share its index, as do the versions of a server's file. */
const open = new Map<string, Shared>();

export class DocumentFolder implements OpenConnection {
  readonly #folder: string;
  readonly #rules: Record<string, AllowRule>;
  readonly #surroundings: ConnectionSurroundings;
  readonly #shared: Shared;

  constructor({ documents, allow = {} }: DocumentsSettings, surroundings: ConnectionSurroundings) {
    this.#rules = allow;
    this.#surroundings = surroundings;
    const { workspaceDir, limits, embedder = () => undefined } = surroundings;
    this.#folder = resolve(workspaceDir, documents);
    const thread = new IndexThread(this.#folder, workspaceDir, limits);
    this.#shared = open.get(thread.indexFile) ?? { thread, embedding: new Embedding(thread, embedder), users: 0 };
    this.#shared.users++;
    open.set(thread.indexFile, this.#shared);
  }

  async search(
    viewer: Viewer,
    { query, folder, limit }: { query: string; folder?: string; limit: number },
    cancellation: Cancellation,
  ): Promise<SearchResult> {
    const { thread, embedding } = this.#shared;
    const scope = this.#scope(viewer, folder);
    const embedder = this.#surroundings.embedder?.();
    if (!embedder) return thread.ask('search', scope, { query, limit });
    let vector: Float32Array | undefined;
    try {
      const signal = AbortSignal.any([cancellation.signal, AbortSignal.timeout(EMBEDDING_PATIENCE_MS)]);
      [[vector]] = await Promise.all([embedder.embed([query], signal), thread.ask('waitFor', scope)]);
    } catch (error) {
      const { passages, notice = '' } = await thread.ask('search', scope, { query, limit });
      return { passages, notice: `Only keywords were searched, not meaning. ${messageOf(error)} ${notice}`.trim() };
    }
    await Promise.race([embedding.catchUp(), setTimeout(BACKLOG_PATIENCE_MS, undefined, { ref: false })]);
    return thread.ask('search', scope, { query, limit, meaning: vector && { embedder: embedder.id, vector } });
  }

  read(viewer: Viewer, path: string, part: Part): Promise<{ path: string; title: string; text: string }> {
    return this.#shared.thread.ask('read', this.#scope(viewer), path, part);
  }

  list(viewer: Viewer, folder?: string, offset?: number): Promise<Listing> {
    return this.#shared.thread.ask('list', this.#scope(viewer, folder), offset);
  }

  /** Gives the rules that cover a file, by its real path, for whatever else serves the same files. */
  async rulesByFile(): Promise<(file: string) => AllowRule[]> {
    const root = await realpath(this.#folder).catch(() => this.#folder);
    const rules = Object.entries(this.#rules).map(([pattern, rule]) => ({ covers: matchesAny([pattern]), rule }));
    return (file) =>
      leadsOutside(root, file) ? [] : rules.flatMap(({ covers, rule }) => (covers(relative(root, file)) ? rule : []));
  }

  /** Starts the index if need be, and says how far it is. What concerns hidden files is only for one who sees them all. */
  async status(viewer: Viewer): Promise<IndexStatus & { embeddingFailure?: string }> {
    const scope = this.#scope(viewer);
    const seesAll = scope.hidden.length === 0;
    const status = await this.#shared.thread.ask('status', scope, seesAll ? Object.keys(this.#rules) : []);
    return { ...status, embeddingFailure: seesAll ? this.#shared.embedding.failure : undefined };
  }

  /** Settles when every passage has its vector, or the `embeddings` model has failed. */
  embedded(): Promise<void> {
    return this.#shared.embedding.catchUp();
  }

  /** It counts only what every caller may see. */
  async test(): Promise<string> {
    const scope = this.#scope({ admits: () => false });
    await this.#shared.thread.ask('waitFor', scope);
    const { documents, waiting, skipped } = await this.#shared.thread.ask('status', scope);
    const open = scope.hidden.length > 0 ? ' that no rule covers' : '';
    return `Of the files${open}, ${documents} are indexed, ${skipped.length} skipped and ${waiting} still to be read.`;
  }

  async close(): Promise<void> {
    const { thread, embedding } = this.#shared;
    if (--this.#shared.users > 0) return;
    open.delete(thread.indexFile);
    embedding.close();
    await thread.close();
  }

  #scope(viewer: Viewer, folder?: string): Scope {
    return {
      hidden: Object.entries(this.#rules).flatMap(([pattern, rule]) => (viewer.admits(rule) ? [] : pattern)),
      folder,
    };
  }
}
