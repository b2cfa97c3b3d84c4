import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';

/**
 * Each process holds a lock on a file of its own. The operating system drops the lock when the process dies, so unlike
 * a process id or a heartbeat it is never wrong about who is alive.
 */
export class ProcessLocks {
  readonly #dir: string;
  readonly #ownTag: string;
  readonly #own: Database.Database;

  constructor(dir: string, ownTag: string) {
    this.#dir = dir;
    this.#ownTag = ownTag;
    mkdirSync(dir, { recursive: true });
    for (const name of readdirSync(dir)) {
      // A file as young as this may belong to a process that has not locked it yet.
      const settled = Date.now() - (statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0) > 60_000;
      if (settled && !this.isHeld(name)) rmSync(join(dir, name), { force: true });
    }
    this.#own = lock(join(dir, ownTag));
  }

  isHeld(tag: string): boolean {
    return tag === this.#ownTag || isLocked(join(this.#dir, tag));
  }

  release(): void {
    this.#own.close();
    rmSync(join(this.#dir, this.#ownTag), { force: true });
  }
}

/** For a process that has not opened the store itself. */
export const isInUse = (dir: string): boolean =>
  existsSync(dir) && readdirSync(dir).some((name) => isLocked(join(dir, name)));

function isLocked(file: string): boolean {
  if (!existsSync(file)) return false;
  try {
    lock(file).close();
    return false;
  } catch {
    return true;
  }
}

function lock(file: string): Database.Database {
  const database = new Database(file, { timeout: 0 });
  try {
    return database.exec('pragma journal_mode = memory; begin exclusive');
  } catch (error) {
    database.close();
    throw error;
  }
}
