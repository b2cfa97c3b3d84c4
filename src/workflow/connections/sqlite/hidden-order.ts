import type Sqlite from 'better-sqlite3';
import { mentions, wordsIn } from '../sql/explore/survey.ts';
import { quoteName } from '../sql/sql-text.ts';
import { type Token, tokenize } from '../sql/tokens.ts';
import { sqliteSyntax } from './syntax.ts';

const INDEXES = `
  select rootpage as page, coalesce(substr(sql, instr(sql, '(')), '') || ' ' ||
    (select group_concat(coalesce(c.name, ''), ' ') from pragma_index_info(s.name) c) as columns
  from sqlite_schema s where type = 'index' and tbl_name = ?`;
/** In a table without a rowid, `not indexed` does nothing. */
const OWN_INDEX = `select i.name from pragma_index_list(?) i, pragma_table_list(?) t where i.origin = 'pk' and t.wr`;
const ENDS_SOURCES = new Set('select where group having window order limit union except intersect values'.split(' '));
const NO_ALIAS = new Set([
  ...ENDS_SOURCES,
  ...'on using join natural left right full inner cross not indexed'.split(' '),
]);

const nameOf = ({ type, text }: Token): string =>
  type === 'quoted' ? text.slice(1, -1).replaceAll(text.charAt(0).repeat(2), text.charAt(0)).toLowerCase() : text;

/**
 * SQLite reads rows through any index that has the columns it needs, and so in that index's order. Through an index on
 * `(salary, name)`, `select name` would rank the staff by pay. Such a statement is made to read the table itself.
 */
export class HiddenOrder {
  readonly #database: Sqlite.Database;
  /** The table of each index that holds a hidden column, by the index's first page. */
  readonly #tables = new Map<number, string>();
  /** By a table's name, what keeps a statement off its indexes. */
  readonly #hints = new Map<string, string>();
  readonly #views = new Map<string, string>();

  constructor(database: Sqlite.Database) {
    this.#database = database;
  }

  noteTable(name: string, hiddenColumns: string[]): void {
    const indexes = this.#database.prepare<[string], { page: number; columns: string }>(INDEXES).all(name);
    for (const { page, columns } of indexes) {
      if (!hiddenColumns.some((column) => mentions(wordsIn(columns), column))) continue;
      const own = this.#database.prepare<[string, string], string>(OWN_INDEX).pluck().get(name, name);
      this.#tables.set(page, name);
      this.#hints.set(name.toLowerCase(), own ? `indexed by ${quoteName(own, sqliteSyntax)}` : 'not indexed');
    }
  }

  /** `select` gives what the view does. */
  noteView(name: string, select: string): void {
    this.#views.set(name.toLowerCase(), select);
  }

  /** A statement with the same rows, whose order says nothing of a hidden column. */
  withoutIt(sql: string): string {
    if (this.#tables.size === 0 || !this.#orderedTable(sql)) return sql;
    const rewritten = this.#rewritten(sql, 0);
    const table = this.#orderedTable(rewritten);
    if (!table) return rewritten;
    const message = `its rows would come in the order of a hidden column of "${table}". Select from that table itself`;
    throw Object.assign(new Error(message), { code: 'SQLITE_ERROR' });
  }

  #orderedTable(sql: string): string | undefined {
    const program = this.#database.prepare<[], { opcode: string; p2: number }>(`explain ${sql}`).all();
    const opening = program.find(
      ({ opcode, p2 }, at) =>
        /^(OpenRead|ReopenIdx)$/.test(opcode) && this.#tables.has(p2) && program[at + 1]?.opcode !== 'Count',
    );
    return opening && this.#tables.get(opening.p2);
  }

  /** `from` is the first token that its author wrote. */
  #rewritten(sql: string, from: number): string {
    const tokens = tokenize(sql, sqliteSyntax);
    const at = (index: number): string => tokens[index]?.text ?? '';
    // The name of a `with` query could stand for a view, or for a table inside one.
    const opensViews = !tokens.slice(from).some(({ text }) => text === 'with');
    /** For each open bracket, whether a table may stand there. */
    const amongSources = [false];
    let [text, copiedTo] = ['', 0];
    for (const [index, token] of tokens.entries()) {
      const first = at(index - 1) === '.' ? index - 2 : index;
      const isSource = !!amongSources.at(-1) && ['from', 'join', ',', '('].includes(at(first - 1));
      if (token.text === '(') amongSources.push(isSource);
      else if (token.text === ')') amongSources.pop();
      else if (token.text === 'from' && at(index - 1) !== 'distinct') amongSources.splice(-1, 1, true);
      else if (ENDS_SOURCES.has(token.text)) amongSources.splice(-1, 1, false);
      if (!isSource || ['.', '('].includes(at(index + 1))) continue;

      const next = tokens[index + 1];
      const isAliased = next && next.type !== 'symbol' && !NO_ALIAS.has(next.text);
      const last = tokens[index + (next?.text === 'as' ? 2 : isAliased ? 1 : 0)] ?? token;
      const [hint, view] = [this.#hints.get(nameOf(token)), opensViews && this.#views.get(nameOf(token))];
      if (hint) {
        text += `${sql.slice(copiedTo, last.end)} ${hint} `;
        copiedTo = last.end;
      } else if (view) {
        const alias = isAliased ? '' : sql.slice(token.start, token.end);
        text += `${sql.slice(copiedTo, tokens[first]?.start)}(${this.#rewritten(view, 1)}) ${alias}`;
        copiedTo = token.end;
      }
    }
    return text + sql.slice(copiedTo);
  }
}
