import type { Allowance } from '../../../base/byte-budget.ts';
import { parseJson } from '../../../base/exact-json.ts';
import { JsonText, parsed } from '../../../base/json-text.ts';
import type { Row, Rows } from './sql-database.ts';

/** How binary data appears in rows, and how a parameter asks to be bound as binary. */
export const labelBytes = (bytes: Buffer): { base64: string } => ({ base64: bytes.toString('base64') });

/** Where JSON is only text, as in SQLite and MariaDB, a column may hold some that is not JSON. That stays text. */
export function readJson(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

export function parseJsonColumns(found: Rows, columns: string[], allowance: Allowance): Row[] {
  if (found instanceof JsonText) allowance.takeParsed(found.text);
  const rows = parsed(found);
  for (const row of rows) {
    for (const column of columns) {
      const text = row[column];
      if (typeof text !== 'string') continue;
      allowance.takeParsed(text);
      row[column] = readJson(text);
    }
  }
  return rows;
}

/** A repeated column name gets a number, as in `name` and `name_2`, so that no column hides another. */
export function distinctNames(columns: string[]): string[] {
  const taken = new Set(columns);
  return columns.map((column, index) => {
    if (columns.indexOf(column) === index) return column;
    let number = 2;
    while (taken.has(`${column}_${number}`)) number++;
    taken.add(`${column}_${number}`);
    return `${column}_${number}`;
  });
}
