import { quoteName } from '../sql-text.ts';
import type { ExploredDatabase } from './explored-database.ts';
import type { Survey, SurveyedTable } from './survey.ts';

/** Writes names as a statement must: in quotes only where the database needs them. */
export interface Spelling {
  name(name: string): string;
  quoted(name: string): string;
  table(table: SurveyedTable): string;
}

export function spellingFor({ dialect, explorer }: ExploredDatabase, { reservedWords }: Survey): Spelling {
  const quoted = (text: string): string => quoteName(text, dialect);
  const name = (text: string): string =>
    explorer.plainName.test(text) && !reservedWords.has(text.toLowerCase()) ? text : quoted(text);
  return { name, quoted, table: (table) => (table.inPath ? '' : `${name(table.schema)}.`) + name(table.name) };
}
