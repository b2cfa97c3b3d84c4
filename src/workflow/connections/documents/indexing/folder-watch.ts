import { type FSWatcher, watch } from 'node:fs';

/** The system's watches are shared by all of a user's programs. Changes in further folders are found by polling. */
const MOST_WATCHED = 2000;

/** Hears of changes in the folders that the latest scan found. */
export class FolderWatch {
  #watchers = new Map<string, FSWatcher>();
  #found = new Map<string, FSWatcher>();
  readonly #changed: () => void;

  constructor(changed: () => void) {
    this.#changed = changed;
  }

  /** A folder that was replaced has a new inode, and needs a new watch. */
  add(folder: string, inode: number): void {
    if (this.#found.size >= MOST_WATCHED) return;
    const key = `${inode} ${folder}`;
    try {
      const heard = (_event: string, name: string | null): unknown => name?.startsWith('.') || this.#changed();
      this.#found.set(key, this.#watchers.get(key) ?? watch(folder, heard).on('error', this.#changed));
    } catch {
      // Polling covers a folder that cannot be watched.
    }
  }

  /** Stops watching the folders that were not added since the last time. */
  endScan(): void {
    for (const [key, watcher] of this.#watchers) if (!this.#found.has(key)) watcher.close();
    this.#watchers = this.#found;
    this.#found = new Map();
  }
}
