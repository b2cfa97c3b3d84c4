import { existsSync, statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { TableTerms } from '../sql/explore/table-collector.ts';
import { type ExactCell, RowCollector } from '../sql/row-collector.ts';
import { tokenize } from '../sql/tokens.ts';
import { addFunctions } from './functions.ts';
import type { Operation, Parameter } from './messages.ts';
import { readTable } from './read-table.ts';
import { RowStatement } from './row-statement.ts';
import { toSqlite } from './sqlite-values.ts';
import { sqliteSyntax } from './syntax.ts';

const MOST_KEPT_STATEMENTS = 500;
const NOTHING: Answer = { json: Buffer.alloc(0), exactCells: [], changes: 0 };

export interface Answer {
  json: Buffer;
  exactCells: ExactCell[];
  changes: number;
}

interface Reader {
  database: Sqlite.Database;
  /** Tells this file from one that has replaced it. */
  identity: string;
  schemaVersion: unknown;
  statements: Map<string, RowStatement>;
  begin: Sqlite.Statement;
  commit: Sqlite.Statement;
  readSchemaVersion: Sqlite.Statement;
}

const failure = (code: string, message = ''): Error => Object.assign(new Error(message), { code });

/** One SQLite file, as a child process holds it. */
export class DatabaseFile {
  readonly #path: string;
  readonly #maxBytes: number;
  #reader: Reader | undefined;
  #session: Sqlite.Database | undefined;

  constructor(path: string, maxBytes: number) {
    this.#path = path;
    this.#maxBytes = maxBytes;
  }

  perform(operation: Operation, text: string, values: Parameter[]): Answer {
    if (operation === 'read') return this.#read(text, values);
    this.finishReads();
    if (operation === 'write') return this.#write(text, values);
    if (operation === 'prepare') return this.#prepare(text);
    if (operation === 'open') this.#session = this.#open();
    const session = this.#session;
    if (!session) throw failure('SQLITE_MISUSE', 'the transaction has ended');
    if (operation === 'query' || operation === 'change') {
      session.pragma(`query_only = ${operation === 'query'}`);
      return operation === 'query'
        ? this.#rows(prepareRead(session, text), values)
        : this.#change(session, text, values);
    }
    if (operation === 'close') session.close();
    else session.exec(text);
    return NOTHING;
  }

  readTable(operation: Operation, text: string, terms: TableTerms): Answer {
    const reader = () => (this.#reader?.database.inTransaction ? this.#reader : this.#startReads());
    const database = operation === 'read' ? reader().database : this.#session;
    if (!database) throw failure('SQLITE_MISUSE', 'the transaction has ended');
    return { ...NOTHING, json: readTable(database, text, terms, this.#maxBytes).finish() };
  }

  /** The reads of one batch share a lock and a look at the file, which cost more than a small query. */
  finishReads(): void {
    if (this.#reader?.database.inTransaction) this.#reader.commit.run();
  }

  #read(text: string, values: Parameter[]): Answer {
    const { database, statements } = this.#reader?.database.inTransaction ? this.#reader : this.#startReads();
    let prepared = statements.get(text);
    if (!prepared) {
      if (statements.size >= MOST_KEPT_STATEMENTS) statements.clear();
      prepared = prepareRead(database, text);
      statements.set(text, prepared);
    }
    return this.#rows(prepared, values);
  }

  #startReads(): Reader {
    try {
      return this.#lockForReading();
    } catch (error) {
      this.#closeReader();
      if ((error as NodeJS.ErrnoException).code !== 'SQLITE_READONLY_ROLLBACK') throw error;
      // A stopped write left its journal, which only a connection that may write can roll back.
      this.#open().exec('pragma schema_version').close();
      return this.#lockForReading();
    }
  }

  #lockForReading(): Reader {
    const stats = statSync(this.#path, { throwIfNoEntry: false });
    const identity = `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
    if (this.#reader?.identity !== identity) this.#closeReader();
    this.#reader ??= newReader(this.#open({ readonly: true }), identity);
    const reader = this.#reader;
    reader.begin.run();
    const schemaVersion = reader.readSchemaVersion.get();
    if (schemaVersion !== reader.schemaVersion) {
      reader.statements.clear();
      // Only running a query makes the connection load the new schema, and `select *` must be prepared against that.
      reader.database.exec('select 1 from sqlite_schema limit 1');
      reader.schemaVersion = schemaVersion;
    }
    return reader;
  }

  #closeReader(): void {
    this.#reader?.database.close();
    this.#reader = undefined;
  }

  /** Each write has a new connection, so that no pragma or temporary table outlasts it. */
  #write(text: string, values: Parameter[]): Answer {
    const database = this.#open({ fileMustExist: tokenize(text, sqliteSyntax)[0]?.text !== 'create' });
    try {
      return this.#change(database, text, values);
    } finally {
      database.close();
    }
  }

  #prepare(text: string): Answer {
    const database = this.#open({ readonly: true });
    try {
      database.prepare(text);
      return NOTHING;
    } finally {
      database.close();
    }
  }

  #open({ readonly = false, fileMustExist = true } = {}): Sqlite.Database {
    if (fileMustExist && !existsSync(this.#path)) throw failure('MISSING_FILE');
    return addFunctions(new Sqlite(this.#path, { readonly, fileMustExist }));
  }

  #change(database: Sqlite.Database, text: string, values: Parameter[]): Answer {
    const statement = database.prepare<unknown[], unknown[]>(text);
    if (!statement.reader) return { ...NOTHING, changes: statement.run(values.map(toSqlite)).changes };
    const answer = this.#rows(new RowStatement(statement), values);
    return { ...answer, changes: statement.readonly ? 0 : Number(database.prepare('select changes()').pluck().get()) };
  }

  #rows(statement: RowStatement, values: Parameter[]): Answer {
    const collector = new RowCollector(this.#maxBytes);
    statement.collect(values.map(toSqlite), collector);
    return { json: collector.finish(), exactCells: collector.exactCells, changes: 0 };
  }
}

function newReader(database: Sqlite.Database, identity: string): Reader {
  return {
    database,
    identity,
    schemaVersion: undefined,
    statements: new Map(),
    begin: database.prepare('begin'),
    commit: database.prepare('commit'),
    readSchemaVersion: database.prepare('pragma schema_version').pluck(),
  };
}

function prepareRead(database: Sqlite.Database, text: string): RowStatement {
  const statement = database.prepare<unknown[], unknown[]>(text);
  if (!statement.readonly || !statement.reader) throw failure('SQLITE_READONLY', 'it would change the database');
  return new RowStatement(statement);
}
