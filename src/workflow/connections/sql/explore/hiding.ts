import { matchesGlobIgnoringCase } from '../../../../base/glob.ts';
import { looksSecret } from './secret-columns.ts';
import { holdsOf, mentions, type SurveyedColumn, type SurveyedTable, wordsIn } from './survey.ts';

/** A connection's `hide` and `reveal`. */
export interface Hiding {
  hide: readonly string[];
  reveal: readonly string[];
}

type Named = Pick<SurveyedTable, 'schema' | 'name'>;
type Markable = Named & {
  hidden?: boolean;
  columns: Pick<SurveyedColumn, 'name' | 'type' | 'holds' | 'formula' | 'hidden'>[];
};

export const namesOfTable = ({ schema, name }: Named): string[] => [name, `${schema}.${name}`];
const namesOfColumn = (table: Named, column: string): string[] =>
  namesOfTable(table).map((name) => `${name}.${column}`);

const anyMatches = (patterns: readonly string[], names: string[]): boolean =>
  patterns.some((pattern) => names.some((name) => matchesGlobIgnoringCase(pattern, name)));

export const hidesTable = ({ hide }: Hiding, table: Named): boolean => anyMatches(hide, namesOfTable(table));
export const revealsTable = ({ reveal }: Hiding, table: Named): boolean => anyMatches(reveal, namesOfTable(table));

export function hidesColumn({ hide, reveal }: Hiding, table: Named, name: string, holds?: SurveyedColumn['holds']) {
  const names = namesOfColumn(table, name);
  if (anyMatches(hide, names)) return true;
  return looksSecret({ table: table.name, name, holds }) && !anyMatches(reveal, [name, ...names]);
}

/** Marks what the settings hide of a table, and each column that is worked out from a hidden one. */
export function markHidden(table: Markable, hiding: Hiding): void {
  const { columns } = table;
  for (const column of columns)
    column.hidden ||= hidesColumn(hiding, table, column.name, column.holds ?? holdsOf(column.type));
  for (let spreading = true; spreading; ) {
    const derived = columns.filter(({ hidden, formula }) => {
      if (hidden || !formula) return false;
      const words = wordsIn(formula);
      return columns.some((source) => source.hidden && mentions(words, source.name));
    });
    for (const column of derived) column.hidden = true;
    spreading = derived.length > 0;
  }
  table.hidden ||= hidesTable(hiding, table) || (columns.length > 0 && columns.every(({ hidden }) => hidden));
}

/** The patterns that match no table or column, with all the names that they could have matched. */
export function unmatchedPatterns(patterns: readonly string[], tables: Markable[]) {
  if (patterns.length === 0) return { unmatched: [], names: [] };
  const names = tables.flatMap((table) => [
    ...namesOfTable(table),
    ...table.columns.flatMap(({ name }) => namesOfColumn(table, name)),
  ]);
  return { unmatched: patterns.filter((pattern) => !anyMatches([pattern], names)), names };
}
