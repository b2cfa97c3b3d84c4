import { setImmediate as nextTurn } from 'node:timers/promises';
import { termsOf } from '../../../base/text/terms.ts';
import { nearest } from '../../connections/sql/explore/nearest.ts';
import type { SurveyedTable } from '../../connections/sql/explore/survey.ts';

const WEIGHTS = { name: 4, comment: 2, column: 1.5, aside: 1 };
/** What a word counts for where it is only a part of a longer one, as `order` is of `salesorder`. */
const PART_OF_WORD = 0.4;
const LEAST_SHARE_OF_BEST = 0.1;
const LONGEST_SEARCH = 300;
const TABLES_PER_TURN = 50;

export interface TableIndex {
  /** Best first. */
  find(search: string): SurveyedTable[];
}

/** Stems, whole identifiers, and for scripts without spaces each pair of characters. */
function keysOf(text: string): string[] {
  const { words, codes, grams } = termsOf(text);
  return [...new Set([...words, ...codes, ...grams.filter((gram) => [...gram].length <= 2)])];
}

/** It takes turns with other callers, since a database may have tens of thousands of columns. */
export async function indexTables(tables: SurveyedTable[]): Promise<TableIndex> {
  const postings = new Map<string, Map<SurveyedTable, number>>();
  const known = new Map<string, string[]>();
  const add = (table: SurveyedTable, text: string | null, weight: number): void => {
    if (!text) return;
    const keys = known.get(text) ?? keysOf(text);
    known.set(text, keys);
    // A short text is more about each of its words.
    const share = weight * (1 + 1 / keys.length);
    for (const key of keys) {
      const holders = postings.get(key) ?? new Map();
      postings.set(key, holders.set(table, Math.max(share, holders.get(table) ?? 0)));
    }
  };
  for (const [at, table] of tables.entries()) {
    if (at % TABLES_PER_TURN === TABLES_PER_TURN - 1) await nextTurn();
    add(table, table.name, WEIGHTS.name);
    add(table, table.comment, WEIGHTS.comment);
    if (!table.inPath) add(table, table.schema, WEIGHTS.aside);
    for (const { name, comment, labels } of table.columns) {
      add(table, name, WEIGHTS.column);
      add(table, [comment ?? '', ...(labels ?? [])].join(' '), WEIGHTS.aside);
    }
  }
  known.clear();
  return { find: (search) => find(search.slice(0, LONGEST_SEARCH), tables, postings) };
}

function find(search: string, tables: SurveyedTable[], postings: Map<string, Map<SurveyedTable, number>>) {
  const scores = new Map<SurveyedTable, number>();
  for (const key of keysOf(search)) {
    const matches = new Map(postings.get(key));
    if (key.length > 3 || /\p{Ideographic}/u.test(key)) {
      for (const [longer, holders] of postings) {
        if (longer === key || !longer.includes(key)) continue;
        for (const [table, weight] of holders)
          matches.set(table, Math.max(weight * PART_OF_WORD, matches.get(table) ?? 0));
      }
    }
    const rarity = Math.log(1 + tables.length / matches.size);
    for (const [table, weight] of matches) scores.set(table, (scores.get(table) ?? 0) + weight * rarity);
  }
  const ranked = [...scores].sort(([, a], [, b]) => b - a);
  const least = (ranked[0]?.[1] ?? 0) * LEAST_SHARE_OF_BEST;
  const found = ranked.filter(([, score]) => score >= least).map(([table]) => table);
  return found.length > 0 ? found : nearest(search, tables);
}
