import { appendFileSync, closeSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import Database from 'better-sqlite3';
import { PatchbayError } from '../base/errors.ts';

// A backup is a copy of the store as a SQLite file, with one more table that holds the workspace's files.

const MARK = 'PBbk';
const MARK_AT = 68;
const PART_BYTES = 4 * 2 ** 20;

export function kindOfFile(path: string): 'backup' | 'sqlite' | 'other' {
  const header = Buffer.alloc(100);
  const file = openSync(path, 'r');
  try {
    readSync(file, header);
  } finally {
    closeSync(file);
  }
  if (header.toString('latin1', 0, 16) !== 'SQLite format 3\0') return 'other';
  return header.toString('latin1', MARK_AT, MARK_AT + MARK.length) === MARK ? 'backup' : 'sqlite';
}

/** Copies a SQLite database as it is at one moment, while others go on writing to it. */
export function snapshot(from: string, to: string): void {
  using(new Database(from, { readonly: true }), (database) => database.prepare('vacuum into ?').run(to));
}

export interface PackedFile {
  /** Its place in the workspace, with `/` between folders. */
  name: string;
  path: string;
  mode: number;
}

/** Makes a copy of the store into a backup. */
export function packFiles(storeCopy: string, files: Iterable<PackedFile>): void {
  using(new Database(storeCopy), (database) => {
    database.pragma('journal_mode = delete');
    database.exec('begin; delete from events; create table backup_files (name text, mode integer, part blob)');
    const insert = database.prepare('insert into backup_files values (?, ?, ?)');
    const buffer = Buffer.alloc(PART_BYTES);
    for (const { name, path, mode } of files) {
      const file = openSync(path, 'r');
      for (let size = PART_BYTES; size === PART_BYTES; ) {
        size = readSync(file, buffer);
        insert.run(name, mode & 0o777, buffer.subarray(0, size));
      }
      closeSync(file);
    }
    database.exec(`pragma application_id = ${Buffer.from(MARK).readInt32BE()}; commit`);
  });
}

/** Writes the files out of a copy of a backup, which leaves that copy a store. */
export function unpackFiles(backupCopy: string, dir: string): void {
  using(new Database(backupCopy), (database) => {
    const verdict = database.pragma('quick_check(1)', { simple: true });
    if (verdict !== 'ok') throw new Error(String(verdict));
    const parts = database.prepare<[], { name: string; mode: number; part: Buffer }>(
      'select * from backup_files order by rowid',
    );
    for (const { name, mode, part } of parts.iterate()) {
      const path = join(dir, name);
      if (relative(dir, resolve(path)).split(sep)[0] === '..')
        throw new PatchbayError('invalid_request', `it names a file outside the workspace, ${name}`);
      mkdirSync(dirname(path), { recursive: true });
      appendFileSync(path, part, { mode: (mode & 0o777) | 0o200 });
    }
    database.exec('drop table backup_files; pragma application_id = 0');
  });
}

function using(database: Database.Database, work: (database: Database.Database) => unknown): void {
  try {
    work(database);
  } finally {
    database.close();
  }
}
