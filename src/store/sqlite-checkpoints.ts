import { open } from 'node:fs/promises';
import type Database from 'better-sqlite3';
import { heavyTurn } from '../base/heavy-turn.ts';

/** A checkpoint holds the thread for as long as these take to reach the disk. */
const DUE_AT_PAGES = 1000;
/** SQLite's own checkpoint is left as a backstop, for a log that something other than records fills. */
const OVERDUE_AT_PAGES = 8000;

/**
 * Moves the write-ahead log into the database between commits. Left to itself, SQLite does so inside whichever commit
 * fills the log, and that commit's replies wait while the whole log reaches the disk.
 */
export class Checkpoints {
  readonly #database: Database.Database;

  constructor(database: Database.Database) {
    this.#database = database;
    database.pragma(`wal_autocheckpoint = ${OVERDUE_AT_PAGES}`);
  }

  async runIfDue(): Promise<void> {
    const [{ log, checkpointed }] = this.#database.pragma('wal_checkpoint(noop)') as [
      { log: number; checkpointed: number },
    ];
    if (log - checkpointed < DUE_AT_PAGES) return;
    // Flushed here, off this thread, SQLite's own flush has little left to wait for. It holds no lock on this file.
    const file = await open(`${this.#database.name}-wal`, 'r+');
    await file.datasync().finally(() => file.close());
    await heavyTurn();
    this.#database.pragma('wal_checkpoint(passive)');
  }
}
