import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { raiseLimit } from '../../../../base/limits.ts';
import type { IndexedFile, NewFile } from '../../../../store/document-index.ts';
import { formatOf } from '../formats/formats.ts';
import { Reader, type ReadingLimits } from '../reading/reader.ts';
import { FolderWatch } from './folder-watch.ts';
import type { IndexedFiles } from './indexed-files.ts';
import { type FoundFile, scan } from './scan.ts';

const SETTLE_MS = 200;
/** Polling finds what a watch cannot, such as a change on a network share. It takes a fiftieth of the time at most. */
const POLL_MS = 3000;
const POLL_SHARE = 50;
const BATCH_MS = 300;
const BATCH_PASSAGES = 3000;

/** Files that wait for the same readers. */
interface Lane {
  waiting: Set<string>;
  /** Kept, since a new iterator would step over every entry that has been deleted. */
  queue: Iterator<string>;
  /** One for each more file that may be sent now. */
  free: Reader[];
}

function laneOf(free: Reader[]): Lane {
  const waiting = new Set<string>();
  return { waiting, queue: waiting.values(), free };
}

/** Keeps the index the same as the folder. */
export class Indexer {
  limits: ReadingLimits;
  /** Why the folder cannot be read. */
  failure: string | undefined;
  /** When the index fell behind the folder, while it is. */
  behindSince: number | undefined = Date.now();
  scanned = false;
  /** Found, and not yet written. */
  readonly pending = new Map<string, FoundFile>();
  readonly #folder: string;
  readonly #files: IndexedFiles;
  readonly #changed: () => void;
  readonly #watch = new FolderWatch(() => this.#scanSoon());
  readonly #readers = [new Reader(), new Reader(), new Reader()];
  /** Text is quick, so it goes in bulk and never waits behind a slow PDF. */
  readonly #text = laneOf(Array(128).fill(this.#readers[0]));
  readonly #binary = laneOf(this.#readers.slice(1));
  #root = '';
  #batch: NewFile[] = [];
  #batchPassages = 0;
  #batchTimer: NodeJS.Timeout | undefined;
  #scanTimer: NodeJS.Timeout | undefined;
  #scanMs = 0;
  #scanning = false;
  #heard = false;

  constructor(folder: string, files: IndexedFiles, limits: ReadingLimits, changed: () => void) {
    this.#folder = folder;
    this.#files = files;
    this.limits = limits;
    this.#changed = changed;
    void this.#scan();
  }

  /** Something may have changed that no scan has seen yet. */
  get unscanned(): boolean {
    return this.#heard || (this.#scanning && this.behindSince !== undefined);
  }

  close(): void {
    for (const reader of this.#readers) reader.close();
    this.#write();
  }

  #scanSoon(): void {
    if (this.#heard) return;
    this.#heard = true;
    this.behindSince ??= Date.now();
    if (!this.#scanning) this.#planScan();
  }

  #planScan(): void {
    clearTimeout(this.#scanTimer);
    const pauseMs = this.#heard ? SETTLE_MS + this.#scanMs : Math.max(POLL_MS, this.#scanMs * POLL_SHARE);
    this.#scanTimer = setTimeout(() => this.#scan(), pauseMs);
  }

  async #scan(): Promise<void> {
    const began = performance.now();
    this.#scanning = true;
    this.#heard = false;
    const known = this.#files.current();
    const gone = new Set([...known.keys(), ...this.pending.keys()]);
    const changed: FoundFile[] = [];
    try {
      this.#root = realpathSync.native(this.#folder);
      await scan(this.#root, this.limits, {
        folder: (path, inode) => this.#watch.add(path, inode),
        file: (file) => {
          gone.delete(file.path);
          const waiting = this.pending.get(file.path);
          if (waiting ? waiting.stamp !== file.stamp : !this.#isCurrent(known.get(file.path), file)) changed.push(file);
        },
      });
      this.failure = undefined;
    } catch (error) {
      // The index is kept, since a share that is away for a moment should not be read all over again.
      this.failure = Object(error).code ?? String(error);
      gone.clear();
    }
    this.#watch.endScan();
    this.#scanMs = performance.now() - began;
    this.#scanning = false;
    this.scanned = true;
    for (const path of gone) this.pending.delete(path);
    for (const file of changed) this.#enqueue(file);
    this.#write([...gone]);
    this.#feed(this.#text);
    this.#feed(this.#binary);
    this.#planScan();
  }

  /** A file that took too long is read again once it has more time. */
  #isCurrent(indexed: IndexedFile | undefined, { stamp }: FoundFile): boolean {
    return indexed?.stamp === this.#stampFor(stamp, indexed?.problem);
  }

  #stampFor(stamp: string, problem: string | null | undefined): string {
    return problem?.endsWith(raiseLimit('documentTime')) ? `${stamp} ${this.limits.documentTime}` : stamp;
  }

  #enqueue(file: FoundFile): void {
    this.behindSince ??= Date.now();
    this.pending.set(file.path, file);
    if (file.problem)
      this.#batch.push({ ...file, problem: file.problem, title: null, language: null, pages: null, passages: [] });
    else (formatOf(file.path)?.isText ? this.#text : this.#binary).waiting.add(file.path);
  }

  #feed(lane: Lane): void {
    while (lane.waiting.size > 0 && lane.free.length > 0) {
      const path: string = lane.queue.next().value;
      lane.waiting.delete(path);
      const file = this.pending.get(path);
      if (!file || file.problem) continue;
      const reader = lane.free.pop() as Reader;
      void this.#read(file, reader).then(() => {
        lane.free.push(reader);
        this.#feed(lane);
      });
    }
  }

  async #read(file: FoundFile, reader: Reader): Promise<void> {
    const { document, problem = null } = await reader.read(join(this.#root, file.path), this.limits);
    const { title = null, language = null, pages = null, passages = [] } = document ?? {};
    this.#batch.push({
      path: file.path,
      stamp: file.stamp,
      modified: file.modified,
      problem,
      title,
      language,
      pages,
      passages,
    });
    this.#batchPassages += passages.length;
    if (this.#batchPassages >= BATCH_PASSAGES || this.#batch.length >= this.pending.size) this.#write();
    else this.#batchTimer ??= setTimeout(() => this.#write(), BATCH_MS);
  }

  #write(removed: string[] = []): void {
    clearTimeout(this.#batchTimer);
    this.#batchTimer = undefined;
    const added: NewFile[] = [];
    for (const file of this.#batch) {
      // It may have changed or gone while it was being read.
      if (this.pending.get(file.path)?.stamp !== file.stamp) continue;
      this.pending.delete(file.path);
      added.push({ ...file, stamp: this.#stampFor(file.stamp, file.problem) });
    }
    this.#batch = [];
    this.#batchPassages = 0;
    this.#files.write(added, removed);
    if (this.pending.size === 0 && !this.unscanned) this.behindSince = undefined;
    this.#changed();
  }
}
