import { PatchbayError } from '../../../base/errors.ts';
import { withoutStrings } from '../sql/explore/refusals.ts';
import { mentions, type Rewritten, type SurveyedTable, wordsIn } from '../sql/explore/survey.ts';
import { groupBy, select } from '../sql/schema.ts';
import type { Queryable } from '../sql/sql-database.ts';
import { quoteName } from '../sql/sql-text.ts';
import { type Syntax, type Token, tokenize } from '../sql/tokens.ts';
import { INDEX_HINT, TAKES_NO_HINTS } from './refusals.ts';
import { mysqlSyntax } from './syntax.ts';
import { nameOf, namesGivenIn, syntaxInMode, type TableReference, tableReferences } from './table-references.ts';
import { callsStoredFunction, exactDefinitionOf } from './view-definitions.ts';

/** Whether an index is switched off is in a column that differs by product and version. */
const INDEX_PARTS = 'select * from information_schema.statistics where table_schema = ? and table_name = ?';
const NAMES_DEFINER = /\bcurrent_(user|role)\(/i;
const ENDS_IN_LIMIT = / limit [\d,]+$/;
const LONGEST_REWRITTEN = 2_000_000;

type IndexPart = Record<'INDEX_NAME' | 'COLUMN_NAME' | 'IS_VISIBLE' | 'IGNORED', string | null>;
type Edit = { start: number; end: number; text: string };

interface Catalogue {
  tables: SurveyedTable[];
  partlyGranted: SurveyedTable[];
  /** Of the views, from `information_schema`. */
  definitions: Map<SurveyedTable, string>;
  isMariadb: boolean;
  sqlMode: string;
}

const quote = (name: string): string => quoteName(name, mysqlSyntax);
const refusal = (message: string) => new PatchbayError('sql_error', message);

/** For each table that may have an index on a column that the user cannot read, the names of its other indexes. */
async function openIndexesOf(database: Queryable, { partlyGranted, isMariadb }: Catalogue) {
  const indexes = new Map<SurveyedTable, string[]>();
  for (const table of partlyGranted.filter(({ isView }) => !isView)) {
    const readable = new Set(table.columns.filter(({ granted }) => granted).map(({ name }) => name.toLowerCase()));
    const parts = await select<IndexPart>(database, INDEX_PARTS, table.schema, table.name);
    const inUse = parts.filter(({ IS_VISIBLE, IGNORED }) => IS_VISIBLE !== 'NO' && IGNORED !== 'YES');
    const all = [...groupBy(inUse, ({ INDEX_NAME }) => INDEX_NAME)];
    const open = all.filter(([, own]) =>
      own.every(({ COLUMN_NAME }) => readable.has(COLUMN_NAME?.toLowerCase() ?? '')),
    );
    // MariaDB lists only the open ones.
    if (isMariadb || open.length < all.length)
      indexes.set(
        table,
        open.map(([name]) => String(name)),
      );
  }
  return indexes;
}

/** Gives nothing where no table needs a hint. */
export async function readHiddenOrder(database: Queryable, catalogue: Catalogue): Promise<HiddenOrder | undefined> {
  const indexes = await openIndexesOf(database, catalogue);
  if (indexes.size === 0) return undefined;
  const guarded = new Set(indexes.keys());
  const candidates = [...catalogue.definitions].map(([view, sql]) => ({ view, words: wordsIn(sql) }));
  for (const { name } of guarded) {
    for (const { view, words } of candidates) if (!view.hidden && mentions(words, name)) guarded.add(view);
  }
  const views = new Map<SurveyedTable, string | undefined>();
  for (const view of guarded) if (view.isView) views.set(view, await exactDefinitionOf(database, view));
  return new HiddenOrder(catalogue, indexes, views);
}

/**
 * Grants do not keep the planner from an index on `(team, salary)`, through which `where team = 0` would rank a team by
 * pay. So such a table is given `use index` with its other indexes, and a view, which takes no hint, is written out.
 * Asking EXPLAIN would not do: a condition on the time can give a statement another plan a moment later.
 */
class HiddenOrder {
  readonly #catalogue: Catalogue;
  readonly #syntax: Syntax;
  readonly #indexes: Map<SurveyedTable, string[]>;
  /** The exact definitions of the views that may lead to one of those tables. */
  readonly #views: Map<SurveyedTable, string | undefined>;
  readonly #names: string[];
  readonly #writtenOut = new Map<SurveyedTable, string | undefined>();

  constructor(
    catalogue: Catalogue,
    indexes: Map<SurveyedTable, string[]>,
    views: Map<SurveyedTable, string | undefined>,
  ) {
    this.#catalogue = catalogue;
    this.#syntax = syntaxInMode(catalogue.sqlMode);
    this.#indexes = indexes;
    this.#views = views;
    this.#names = [...indexes.keys(), ...views.keys()].map(({ name }) => name);
  }

  withoutIt(sql: string): Rewritten | undefined {
    const words = wordsIn(sql);
    if (!/\/\*M?!/.test(sql) && !this.#names.some((name) => mentions(words, name))) return undefined;
    const edits = this.#editsOf(sql);
    if (edits.length === 0) return undefined;
    const undoing = [...new Map(edits.map(({ start, end, text }) => [text, sql.slice(start, end)]))];
    undoing.sort(([one], [other]) => other.length - one.length);
    return {
      text: edited(sql, edits),
      nameAsWritten: (column) =>
        undoing.reduce((name, [text, written]) => (text ? name.split(text).join(written) : name), column),
    };
  }

  #editsOf(sql: string): Edit[] {
    const tokens = tokenize(sql, this.#syntax);
    if (tokens.some(({ text }) => text === '/*')) throw refusal('A /*! */ comment cannot be used here. Leave it out.');
    const given = namesGivenIn(sql, tokens);
    const edits = [...tableReferences(sql, tokens)].flatMap((reference) => {
      const [name = '', second] = reference.path;
      if (second !== undefined || !given.has(name.toLowerCase())) return this.#editsAt(reference);
      const table = this.#find(reference.path);
      if (!table || !(this.#indexes.has(table) || this.#views.has(table))) return [];
      throw refusal(`"${name}" is also the name of a table or a view. Give the WITH query or window another name.`);
    });
    if (edits.length === 0) return edits;
    if (INDEX_HINT.test(withoutStrings(sql, this.#syntax) ?? sql)) throw refusal(TAKES_NO_HINTS);
    if (edits.reduce((length, { text }) => length + text.length, 0) > LONGEST_REWRITTEN)
      throw refusal('The statement is too long once its views are written out. Name them fewer times, by using WITH.');
    return [...edits, ...this.#withoutSchemas(sql, tokens)];
  }

  /** A view that is written out is in no schema, so `shop.view.column` becomes `view.column`. */
  #withoutSchemas(sql: string, tokens: Token[]): Edit[] {
    return tokens.flatMap((schema, at) => {
      const name = tokens[at + 2];
      if (!name || tokens[at + 1]?.text !== '.' || tokens[at + 3]?.text !== '.') return [];
      const view = this.#find([nameOf(sql, schema), nameOf(sql, name)]);
      return view && this.#writtenOut.get(view) ? { start: schema.start, end: name.start, text: '' } : [];
    });
  }

  /** Whether case matters in a name depends on the server. */
  #find(path: string[]): SurveyedTable | undefined {
    const findBy = (fold: (name?: string) => unknown) =>
      this.#catalogue.tables.find(
        ({ schema, name, inPath }) =>
          fold(name) === fold(path.at(-1)) && (path.length > 1 ? fold(schema) === fold(path.at(-2)) : inPath),
      );
    return findBy((name) => name) ?? findBy((name) => name?.toLowerCase());
  }

  #editsAt({ path, start, nameEnd, end, hasAlias, tableStatement }: TableReference): Edit[] {
    const table = this.#find(path);
    if (!table) return [];
    const indexes = this.#indexes.get(table);
    const after = (text: string): Edit => ({ start: end, end, text });
    const opening = tableStatement === undefined ? [] : [{ start: tableStatement, end: start, text: 'select * from ' }];
    if (indexes) return [...opening, after(` use index (${indexes.map(quote).join(', ')}) `)];
    if (!this.#views.has(table)) return [];
    if (!this.#writtenOut.has(table)) this.#writtenOut.set(table, this.#writeOut(table));
    const definition = this.#writtenOut.get(table);
    if (definition === undefined) return [];
    const alias = hasAlias ? '' : ` ${quote(path.at(-1) ?? '')} `;
    // MySQL keeps the names from `create view v (a, b)` out of the definition.
    const names = this.#catalogue.isMariadb ? [] : [after(` (${table.columns.map(({ name }) => quote(name))}) `)];
    return [...opening, { start, end: nameEnd, text: `(${definition})${alias}` }, ...names];
  }

  /** Gives nothing for a view that needs no hint. */
  #writeOut(view: SurveyedTable): string | undefined {
    const { definitions, partlyGranted, isMariadb, sqlMode } = this.#catalogue;
    const listed = definitions.get(view) ?? '';
    const sources = [...tableReferences(listed, tokenize(listed, syntaxInMode('')))];
    if (!sources.some((source) => source.path.length > 1 && this.#editsAt(source).length > 0)) return undefined;
    const sql = this.#views.get(view);
    const wouldDiffer =
      partlyGranted.includes(view) ||
      sources.some(({ path }) => path.length > 1 && !this.#find(path)) ||
      callsStoredFunction(listed) ||
      NAMES_DEFINER.test(listed) ||
      (sqlMode.includes('NO_BACKSLASH_ESCAPES') && listed.includes('\\'));
    if (sql === undefined || wouldDiffer) {
      const cause = `The view "${view.name}" cannot be kept from giving its rows in the order of a hidden column.`;
      throw refusal(`${cause} Select from its tables instead.`);
    }
    // MariaDB drops the order of a subquery that has no limit.
    const needsLimit = isMariadb && sql.includes(' order by ') && !ENDS_IN_LIMIT.test(sql);
    const qualified = this.#qualified(sql, view.schema);
    return edited(qualified, this.#editsOf(qualified)) + (needsLimit ? ' limit 18446744073709551615' : '');
  }

  /** Otherwise a caller's `with` query could stand in for one of a view's tables. */
  #qualified(sql: string, schema: string): string {
    const tokens = tokenize(sql, this.#syntax);
    const given = namesGivenIn(sql, tokens);
    const bare = [...tableReferences(sql, tokens)].filter(
      ({ path: [name = '', second] }) => !second && !given.has(name.toLowerCase()) && this.#find([schema, name]),
    );
    return edited(
      sql,
      bare.map(({ start }) => ({ start, end: start, text: `${quote(schema)}.` })),
    );
  }
}

function edited(sql: string, edits: Edit[]): string {
  let [result, copiedTo] = ['', 0];
  for (const { start, end, text } of edits.toSorted((one, other) => one.start - other.start)) {
    result += sql.slice(copiedTo, start) + text;
    copiedTo = end;
  }
  return result + sql.slice(copiedTo);
}
