import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import Database from 'better-sqlite3';
import { Kysely, type SqliteDatabase, SqliteDialect, type SqliteStatement } from 'kysely';
import { LRUCache } from 'lru-cache';
import type { Backend } from './backend.ts';
import { newProcessTag } from './run-id.ts';
import { mayHold } from './run-search.ts';
import { addFullSpans } from './run-spans.ts';
import { SqliteBus } from './sqlite-bus.ts';
import { Checkpoints } from './sqlite-checkpoints.ts';
import { ProcessLocks } from './sqlite-process-locks.ts';
import { PAGE_BYTES, sqliteSizes } from './sqlite-sizes.ts';
import type { Tables } from './tables.ts';

const BUSY_MS = 5000;
const CHECKPOINT_AFTER_MS = 20;
const SPANS_AFTER_MS = 200;

export const sqliteFile = (stateDir: string): string => join(stateDir, 'patchbay.db');

/** The embedded store, which several processes on one machine may share. */
export async function openSqliteBackend(stateDir: string): Promise<Backend> {
  mkdirSync(stateDir, { recursive: true, mode: 0o700 });
  const database = new Database(sqliteFile(stateDir), { timeout: BUSY_MS });
  // Fewer, larger writes to the log. It applies only to a new store.
  database.pragma(`page_size = ${PAGE_BYTES}`);
  await useWriteAheadLog(database);
  // A commit is then in the operating system's hands before it returns, so killing the process cannot lose it.
  database.pragma('synchronous = normal');
  database.pragma('journal_size_limit = 67108864');
  // Room for one commit's records and each of its callers' index pages, which are otherwise read back at every commit.
  // More would gain nothing: the system caches the file anyway.
  database.pragma('cache_size = -1024');
  database.function('may_hold', mayHold);
  const db = new Kysely<Tables>({ dialect: new SqliteDialect({ database: withStatementCache(database) }) });
  const processTag = newProcessTag();
  const locks = new ProcessLocks(join(stateDir, 'processes'), processTag);
  const bus = new SqliteBus(db, processTag);
  const checkpoints = new Checkpoints(database);
  const keepLogShort = onceSoon(() => checkpoints.runIfDue(), CHECKPOINT_AFTER_MS);
  const keepSpans = onceSoon(() => addFullSpans(db), SPANS_AFTER_MS);
  return {
    kind: 'sqlite',
    db,
    bus,
    sizes: sqliteSizes(db, database),
    processTag,
    outage: () => undefined,
    exclusively: (work) => db.transaction().execute(work),
    afterCommit() {
      keepLogShort();
      keepSpans();
    },
    start: () => bus.start(),
    isAlive: async (tag) => locks.isHeld(tag),
    tidy(work) {
      // For runs that were there before an upgrade, or that another program stored.
      keepSpans();
      return work();
    },
    async close() {
      bus.stop();
      await db.destroy();
      locks.release();
    },
  };
}

/** Gives a function that asks for the work, which is done once for all who ask before it ends. */
function onceSoon(work: () => Promise<void>, delayMs: number): () => void {
  let pending = false;
  const done = (): void => {
    pending = false;
  };
  return () => {
    if (pending) return;
    pending = true;
    // Work that fails loses nothing, and the next commit brings another try.
    setTimeout(() => work().then(done, done), delayMs).unref();
  };
}

/** SQLite does not wait for its lock here, so two processes that create the store together must take turns. */
async function useWriteAheadLog(database: Database.Database): Promise<void> {
  for (const deadline = Date.now() + BUSY_MS; ; await sleep(20)) {
    try {
      database.pragma('journal_mode = wal');
      return;
    } catch (error) {
      const busy = error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY');
      if (!busy || Date.now() > deadline) throw error;
    }
  }
}

function withStatementCache(database: Database.Database): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({ max: 256 });
  return {
    close: () => void database.close(),
    prepare(text) {
      // SQLite rolls back by itself on a full disk; a second rollback would fail and hide that error.
      if (text === 'rollback' && !database.inTransaction) return database.prepare('select 1');
      // A transaction that reads first and writes later fails at once, without waiting, if another process wrote between.
      const statement = statements.get(text) ?? prepare(database, text === 'begin' ? 'begin immediate' : text);
      statements.set(text, statement);
      return statement;
    },
  };
}

function prepare(database: Database.Database, text: string): SqliteStatement {
  const statement = database.prepare(text);
  return {
    reader: statement.reader,
    all: (values) => statement.all(values),
    iterate: (values) => statement.iterate(values),
    // The driver reads arguments much faster than the items of an array.
    run: (values) => statement.run(...values),
  };
}
