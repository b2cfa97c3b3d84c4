import { mkdirSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';

/** Raise it when the tables, the passages or their terms change. An index of another format is built again. */
const FORMAT = 2;

const TABLES = `
  create table files (
    path text primary key, stamp text not null, modified integer not null, problem text,
    title text, language text, pages integer, first integer not null, count integer not null
  ) without rowid;
  create table passages (id integer primary key autoincrement, heading text, page integer, text text not null);
  create virtual table terms using fts5(head, text, content='', contentless_delete=1, tokenize='ascii');
  insert into terms (terms, rank) values ('hashsize', 8000000), ('automerge', 8);
  create virtual table occurrences using fts5vocab(terms, instance);
  create table vectors (id integer primary key, vector blob not null);
  create table embedder (id text not null);
  pragma user_version = ${FORMAT};`;

export interface IndexedFile {
  path: string;
  /** Changes whenever the file does. */
  stamp: string;
  modified: number;
  /** Why it is skipped. */
  problem: string | null;
  title: string | null;
  language: string | null;
  pages: number | null;
  /** Its passages have the `count` ids from `first`. An id is never used again. */
  first: number;
  count: number;
}

export interface StoredPassage {
  heading: string | null;
  page: number | null;
  text: string;
}

export interface NewFile extends Omit<IndexedFile, 'first' | 'count'> {
  passages: (StoredPassage & { headTerms: string; textTerms: string })[];
}

export const isDamage = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(Object(error).code);

export function deleteIndex(file: string): void {
  for (const ending of ['', '-wal', '-shm']) rmSync(file + ending, { force: true });
}

function open(file: string): Database.Database | undefined {
  const db = new Database(file, { timeout: 30_000 });
  try {
    // Fewer, larger writes. It has no effect on an index that exists.
    db.pragma('page_size = 16384');
    db.pragma('journal_mode = wal');
    db.pragma('synchronous = normal');
    const format = (): unknown => db.pragma('user_version', { simple: true });
    if (format() === 0) db.transaction(() => format() === 0 && db.exec(TABLES)).immediate();
    if (format() === FORMAT) return db;
  } catch (error) {
    if (!isDamage(error)) throw error;
  }
  db.close();
  return undefined;
}

/** The index of one folder of documents. It is only a cache, and the processes of a workspace may share it. */
export class DocumentIndex {
  readonly #db: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();
  #version: unknown;

  constructor(file: string) {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    let db = open(file);
    if (!db) deleteIndex(file);
    db ??= open(file);
    if (!db) throw new Error(`${file} cannot be written`);
    this.#db = db;
  }

  #sql<Row = unknown>(text: string): Database.Statement<unknown[], Row> {
    const statement = this.#statements.get(text) ?? this.#db.prepare(text);
    this.#statements.set(text, statement);
    return statement as Database.Statement<unknown[], Row>;
  }

  /** Every file, the first time and whenever another process has written since. */
  filesIfChanged(): IndexedFile[] | undefined {
    const version = this.#sql('pragma data_version').pluck().get();
    if (version === this.#version) return undefined;
    this.#version = version;
    return this.#sql<IndexedFile>('select * from files').all();
  }

  write(added: NewFile[], removed: string[]): IndexedFile[] {
    const addPassage = this.#sql('insert into passages (heading, page, text) values (?, ?, ?)');
    const addTerms = this.#sql('insert into terms (rowid, head, text) values (?, ?, ?)');
    const addFile = this.#sql(
      'insert into files values (:path, :stamp, :modified, :problem, :title, :language, :pages, :first, :count)',
    );
    const add = ({ path, stamp, modified, problem, title, language, pages, passages }: NewFile): IndexedFile => {
      let last = 0;
      for (const { heading, page, text, headTerms, textTerms } of passages) {
        last = Number(addPassage.run(heading, page, text).lastInsertRowid);
        addTerms.run(last, headTerms, textTerms);
      }
      const count = passages.length;
      // A spread would give each row a hidden class of its own, which makes a pass over all files many times slower.
      const row = { path, stamp, modified, problem, title, language, pages, first: last - count + 1, count };
      addFile.run(row);
      return row;
    };
    const write = (): IndexedFile[] => {
      for (const path of [...removed, ...added.map((file) => file.path)]) this.#remove(path);
      return added.map(add);
    };
    return this.#db.transaction(write).immediate();
  }

  #remove(path: string): void {
    const file = this.#sql<IndexedFile>('select first, count from files where path = ?').get(path);
    if (!file) return;
    this.#sql('delete from files where path = ?').run(path);
    for (const table of ['passages', 'terms', 'vectors'])
      this.#sql(`delete from ${table} where rowid >= ? and rowid < ?`).run(file.first, file.first + file.count);
  }

  passages(first: number, count: number): StoredPassage[] {
    return this.#sql<StoredPassage>('select heading, page, text from passages where id >= ? and id < ?').all(
      first,
      first + count,
    );
  }

  /** The passages that have any of these terms, or with `prefix` any term that starts with one. */
  passagesWith(terms: readonly string[], prefix: boolean): number[] {
    const query = terms.map((term) => `"${term.replaceAll('"', '')}"${prefix ? '*' : ''}`).join(' OR ');
    return this.#numbers('select json_group_array(rowid) from terms where terms match ?', query);
  }

  /** A passage's id for each time that it has the term: negated when that is in its title or headings. */
  occurrences(term: string): number[] {
    return this.#numbers("select json_group_array(iif(col = 'head', -doc, doc)) from occurrences where term = ?", term);
  }

  /** One JSON text crosses from SQLite several times faster than a row for each number. */
  #numbers(query: string, value: string): number[] {
    return JSON.parse(this.#sql<string>(query).pluck().get(value) ?? '[]');
  }

  /** Drops the vectors that another model made. */
  useEmbedder(id: string): void {
    if (this.#sql('select id from embedder').pluck().get() === id) return;
    const replace = (): void => {
      this.#db.exec('delete from vectors; delete from embedder');
      this.#sql('insert into embedder values (?)').run(id);
    };
    this.#db.transaction(replace).immediate();
  }

  /** Passages get their vectors in the order of their ids. */
  passagesWithoutVectors(limit: number): (StoredPassage & { id: number })[] {
    const query = 'select * from passages where id > (select ifnull(max(id), 0) from vectors) order by id limit ?';
    return this.#sql<StoredPassage & { id: number }>(query).all(limit);
  }

  addVectors(vectors: [id: number, vector: Uint8Array][]): void {
    const add = this.#sql('insert or replace into vectors select id, ? from passages where id = ?');
    this.#db.transaction(() => vectors.map(([id, vector]) => add.run(vector, id))).immediate();
  }

  vectorsAfter(id: number): Iterable<{ id: number; vector: Buffer }> {
    return this.#sql<{ id: number; vector: Buffer }>('select * from vectors where id > ? order by id').iterate(id);
  }

  close(): void {
    this.#db.close();
  }
}
