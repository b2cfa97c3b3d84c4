import { mentions, type SurveyedTable, wordsIn } from '../sql/explore/survey.ts';

export interface IndexedTable extends SurveyedTable {
  id: number;
  /** The tables that it inherits from, or is a partition of. */
  parents: number[];
  /** What a view reads: a table, and the name of a column or `null`. */
  reads: [table: number, column: string | null][];
  /** The definition of each index, from its list of columns on. */
  indexes: string[];
}

/** A caller cannot lead the planner to an index that has only hidden columns. */
const ordersByHidden = ({ indexes, columns }: IndexedTable): boolean =>
  indexes.map(wordsIn).some((words) => {
    const held = columns.filter(({ name }) => mentions(words, name));
    return held.some(({ hidden }) => hidden) && held.some(({ hidden }) => !hidden);
  });

/** Through an index on `(team, salary)`, `where team = 'x'` would rank a team by pay. This finds such statements. */
export function hiddenOrderIn(tables: IndexedTable[]): (sql: string) => boolean {
  const ids = new Set(tables.filter(ordersByHidden).map(({ id }) => id));
  for (let known = 0; known < ids.size; ) {
    known = ids.size;
    for (const { id, parents, reads } of tables) {
      if (reads.some(([source]) => ids.has(source))) ids.add(id);
      if (ids.has(id)) for (const parent of parents) ids.add(parent);
    }
  }
  const names = tables.filter(({ id }) => ids.has(id)).map(({ name }) => name);
  return (sql) => {
    if (names.length === 0) return false;
    const words = wordsIn(sql);
    return names.some((name) => mentions(words, name));
  };
}
