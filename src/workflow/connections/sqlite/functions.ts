import type Sqlite from 'better-sqlite3';
import { containsJson, sameJson } from '../sql/json-comparison.ts';
import { readJson } from '../sql/rows.ts';

/** SQLite's own lower() knows only ASCII. */
const casefold = (text: unknown): unknown => (typeof text === 'string' ? text.normalize('NFKC').toLowerCase() : text);

/** A column declared as JSON holds a bare number as a number, and all else as text. */
const jsonIn = (cell: unknown): unknown => readJson(String(cell));

const onJson = (compare: (a: unknown, b: unknown) => boolean) => (a: unknown, b: unknown) =>
  a === null || b === null ? null : BigInt(compare(jsonIn(a), jsonIn(b)));

/** What SQLite lacks beside the other databases. */
export function addFunctions(database: Sqlite.Database): Sqlite.Database {
  const options = { deterministic: true, safeIntegers: true };
  return database
    .function('casefold', options, casefold)
    .function('json_equals', options, onJson(sameJson))
    .function('json_contains', options, onJson(containsJson));
}
