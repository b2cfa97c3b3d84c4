import type { ConnectionKind } from '../connection.ts';
import type { Explorer } from './explore/survey.ts';
import type { LiteralRules } from './literal-rules.ts';
import type { Placeholder } from './placeholders.ts';
import type { Schema } from './schema.ts';
import type { SqlDatabase } from './sql-database.ts';
import type { Syntax, Token } from './tokens.ts';

/** Gives the SQL that stands for a placeholder, and adds to the statement's values what that SQL binds. */
export type Binder = (placeholder: Placeholder, value: unknown) => string;

/** All that differs in SQL from one kind of database to another. */
export interface Dialect extends Syntax {
  /** The key of its connection kind. */
  name: string;
  /** Such as `PostgreSQL`. */
  product: string;
  /** The schemes of its URLs. A database in a file has none. */
  schemes: string[];

  literals: LiteralRules;
  /** The characters that start the database's own placeholders. */
  placeholderMarks: string[];
  /** It understands `::type` itself. Otherwise `:name::json` and `:name::numeric` are applied to the value. */
  hasCasts: boolean;
  /** In `tags[1:n]`, `:n` is then no placeholder. */
  hasArraySlices: boolean;
  /** What an insert says in place of `() values ()`, if it does not take that. */
  defaultRow?: string;
  /** The expression for the key that the last insert generated, if an insert has no `returning`. */
  lastInsertId?: string;

  /** Starts the binding of one statement. */
  binder(values: unknown[]): Binder;
  /** Why a read-only step may not run this, beyond the reasons that hold for every database. */
  refusalOfRead?(tokens: Token[]): string | undefined;
  refusalInTransaction?(tokens: Token[]): string | undefined;
  /** The tables, views and routines that the connection's user may read. It changes nothing. */
  readSchema(database: SqlDatabase): Promise<Schema>;
  /** What the `schema` and `query` steps need, loaded on first use. */
  explorer(): Promise<Explorer>;
}

export interface SqlKind<Settings = unknown> extends ConnectionKind<'sql', Settings> {
  dialect: Dialect;
}

export const isSqlKind = (kind: ConnectionKind | undefined): kind is SqlKind => kind !== undefined && 'dialect' in kind;

/** In lower case. */
export const schemeOf = (address: string): string | undefined => /^([\w+:.-]+):\/\//.exec(address)?.[1]?.toLowerCase();
