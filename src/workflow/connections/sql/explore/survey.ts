import type { Queryable } from '../sql-database.ts';
import type { Hiding } from './hiding.ts';

/** What the `schema` and `query` steps know of a database. */
export interface Survey {
  /** With its version, such as `PostgreSQL 15`. */
  product: string;
  /** The database's name and its user's, on a server. */
  database: string;
  user: string;
  /** All that the database tells this user of, hidden or not. */
  tables: SurveyedTable[];
  /** The database may have tables and columns that it does not tell this user of. */
  isPartial?: boolean;
  /** The user's rights beyond reading, each as the end of a sentence that starts with the user. */
  powers: string[];
  /** Words that a name must be quoted to be, in lower case. */
  reservedWords: ReadonlySet<string>;
  /** Why a caller may not run this, for what no grant can take away from one user. */
  refusalOf(sql: string): string | undefined;
  /** Whether an index could give this statement its rows in the order of a hidden column. */
  risksHiddenOrder?(sql: string): boolean;
  /** Where no setting keeps it off such an index: a statement that is kept off, if it needs one. Throws if there is none. */
  withoutHiddenOrder?(sql: string): Rewritten | undefined;
}

export interface Rewritten {
  text: string;
  /** A column without an alias is named by its text, which may have been rewritten. */
  nameAsWritten(column: string): string;
}

export interface SurveyedTable {
  schema: string;
  /** Its name alone finds it. */
  inPath: boolean;
  name: string;
  isView: boolean;
  /** Its parent stands for it. */
  isPartition?: boolean;
  comment: string | null;
  /** The database's estimate, if it has one. */
  rows: number | null;
  columns: SurveyedColumn[];
  key: string[];
  foreignKeys: ForeignKey[];
  hidden?: boolean;
  /** `refusalOf` refuses any statement that names it, so a grant on it does no harm. */
  refused?: boolean;
}

export interface SurveyedColumn {
  name: string;
  type: string;
  holds?: 'text' | 'number' | 'label';
  nullable: boolean;
  comment: string | null;
  /** An enum's. */
  labels?: string[] | null;
  /** The SQL of a generated column. */
  formula?: string | null;
  /** The database would let this user select it. */
  granted: boolean;
  hidden?: boolean;
}

export interface ForeignKey {
  columns: string[];
  schema: string;
  table: string;
  /** Empty for that table's primary key. */
  targets: string[];
}

export interface Reader {
  user: string;
  password: string;
}

/** The part of a dialect that exploring needs. */
export interface Explorer {
  /** Changes whenever a survey would, apart from its row counts. It is much cheaper than one. */
  fingerprint(database: Queryable): Promise<string>;
  survey(database: Queryable, hiding: Hiding): Promise<Survey>;
  /** Whether the database reads this name as it is without quotes, unless it is a reserved word. */
  plainName: RegExp;
  /** The statements that make a user who can read all that is not hidden, and do nothing else. A file has no users. */
  createReader?(survey: Survey, reader: Reader, isRunByUs: boolean): string[];
  /** Undoes as much of that as has run. */
  dropReader?(survey: Survey, user: string): string[];
}

const labelOfTable = ({ inPath, schema, name }: SurveyedTable): string => (inPath ? name : `${schema}.${name}`);

/** The tables and columns that a caller may know of. */
export function visibleTables({ tables }: Survey): SurveyedTable[] {
  return tables.flatMap((table) => {
    if (table.hidden || table.refused || table.isPartition) return [];
    const columns = table.columns.filter(({ granted, hidden }) => granted && !hidden);
    return columns.length > 0 ? { ...table, columns } : [];
  });
}

export const hasHidden = (table: SurveyedTable): boolean =>
  !!table.hidden || table.columns.some(({ hidden }) => hidden);

/** The hidden tables and columns, or only those that the user could select. */
export function hiddenNames({ tables }: Survey, onlyGranted = false): string[] {
  return tables.flatMap((table) => {
    const columns = table.columns.filter(({ granted }) => granted || !onlyGranted);
    if (table.hidden) return columns.length > 0 ? labelOfTable(table) : [];
    return columns.filter(({ hidden }) => hidden).map(({ name }) => `${labelOfTable(table)}.${name}`);
  });
}

export function holdsOf(type: string): SurveyedColumn['holds'] {
  if (/^(enum|bool|date|time|tinyint\(1\))/i.test(type)) return 'label';
  if (/char|text|clob|^$/i.test(type)) return 'text';
  return /int(?!erval)|num|dec|real|floa|doub/i.test(type) ? 'number' : undefined;
}

/** The words of some SQL in lower case, wherever they stand: in strings and comments too. */
export const wordsIn = (sql: string): Set<string> => new Set(sql.toLowerCase().match(/[\p{L}\p{M}\p{N}_]+/gu));

/** Errs towards yes, since a name with odd characters counts when each of its words is there. */
export const mentions = (words: ReadonlySet<string>, name: string): boolean =>
  [...wordsIn(name)].every((word) => words.has(word));
