import { BLOCK_COMMENT, escaped, quoted, type Syntax, type Token } from '../sql/tokens.ts';

/** A place where a statement reads a table, a view or a `with` query. */
export interface TableReference {
  /** Its name, after its schema's if it has one. */
  path: string[];
  start: number;
  nameEnd: number;
  /** After its partitions, period and alias, where an index hint stands. */
  end: number;
  hasAlias: boolean;
  /** Where the keyword starts, in the statement `table t`. */
  tableStatement?: number;
}

const ENDS_SOURCES = new Set('select where group having order limit'.split(' '));
const ENDS_REFERENCE = new Set([
  ...ENDS_SOURCES,
  ...', ) } ; on using natural left right inner cross union except intersect window procedure offset fetch'.split(' '),
]);
/** A keyword may follow a number, or `\N`, without a space. */
const KEYWORD = /^(?:\d+|\d*e\d+|n)?(from|join|straight_join)$/;
const FUNCTIONS_WITH_FROM = /^(extract|trim|substring|substr|mid)$/;

/** Splits text as a server in this `sql_mode` does, so that no reference passes for a string, a comment or a keyword. */
export function syntaxInMode(sqlMode: string): Syntax {
  const string = sqlMode.includes('NO_BACKSLASH_ESCAPES') ? quoted : escaped;
  const quotes = [string("'"), (sqlMode.includes('ANSI_QUOTES') ? quoted : string)('"'), quoted('`')];
  const parts = [
    String.raw`(?<skipped>[ \t-\r]+|(?:#|--(?=[\0- \x7f]|$))[^\n]*|(?!/\*M?!)${BLOCK_COMMENT})`,
    String.raw`(?<quoted>${quotes.join('|')}|\[(?:[^\]]|\]\])*\]?)`,
    String.raw`(?<word>@*[\w$\x80-\u{10ffff}]+)`,
    String.raw`/\*|[^]`,
  ];
  return { grammar: new RegExp(parts.join('|'), 'uy'), nameQuote: '`' };
}

export function nameOf(sql: string, { type, text, start, end }: Token): string {
  const mark = text.slice(-1);
  return type === 'quoted' ? text.slice(1, -1).replaceAll(mark + mark, mark) : sql.slice(start, end);
}

/** The names that a statement gives its `with` queries and windows, in lower case. */
export function namesGivenIn(sql: string, tokens: Token[]): Set<string> {
  const names = new Set<string>();
  let beforeList: Token | undefined;
  for (const [index, { text }] of tokens.entries()) {
    const previous = tokens[index - 1];
    const named = previous?.text === ')' ? beforeList : previous;
    if (text === '(') beforeList = previous;
    else if (named && text === 'as' && tokens[index + 1]?.text === '(') names.add(nameOf(sql, named).toLowerCase());
  }
  return names;
}

/** Where it is in doubt, it takes a name for a table's. */
export function* tableReferences(sql: string, tokens: Token[]): Generator<TableReference> {
  const at = (index: number): string => tokens[index]?.text ?? '';
  const isName = (index: number): boolean => /^(word|quoted)$/.test(tokens[index]?.type ?? '');
  const isInPath = (index: number): boolean => at(index - 1) === '.' || at(index + 1) === '.';
  const keywordAt = (index: number) => KEYWORD.exec(at(index))?.[1];

  const lastOf = (name: number): number => {
    for (let [next, depth] = [name + 1, 0]; ; next++) {
      const isEnd = ENDS_REFERENCE.has(at(next)) || keywordAt(next)?.endsWith('join');
      if (next === tokens.length || (depth === 0 && isEnd)) return next - 1;
      if (at(next) === '(') depth++;
      if (at(next) === ')') depth--;
    }
  };
  const referenceAt = (first: number): TableReference | undefined => {
    let name = at(first) === '.' ? first + 1 : first;
    if (!isName(name) || (at(name) === 'select' && !isInPath(name))) return undefined;
    const path = [nameOf(sql, tokens[name] as Token)];
    for (; at(name + 1) === '.' && isName(name + 2); name += 2) path.push(nameOf(sql, tokens[name + 2] as Token));
    if (at(name + 1) === '(') return undefined;
    const last = lastOf(name);
    const [start, nameEnd, end] = [tokens[first]?.start ?? 0, tokens[name]?.end ?? 0, tokens[last]?.end ?? 0];
    const tableStatement = at(first - 1) === 'table' ? tokens[first - 1]?.start : undefined;
    return { path, start, nameEnd, end, hasAlias: last > name, tableStatement };
  };

  /** For each open bracket, whether it is at its list of tables, and whether `from` would start one. */
  const outer: (typeof level)[] = [];
  let level = { amongSources: false, takesFrom: at(0) !== 'show' };
  let isSource = false;
  for (const [index, { text }] of tokens.entries()) {
    // The braces are those of `{ oj a left join b on … }`.
    isSource ||= level.amongSources && at(index - 2) === '{';
    const reference = isSource && text !== 'table' && referenceAt(index);
    if (reference) yield reference;

    const keyword = keywordAt(index);
    if (text === '(') {
      outer.push(level);
      level = { amongSources: isSource, takesFrom: !FUNCTIONS_WITH_FROM.test(at(index - 1)) };
    } else if (text === ')') level = outer.pop() ?? level;
    else if (keyword === 'from') level.amongSources ||= level.takesFrom;
    else if (ENDS_SOURCES.has(text) && !isInPath(index) && at(index - 1) !== 'for') level.amongSources = false;
    if (text === 'select') level.takesFrom = true;
    const leadsToTable = keyword !== undefined || text === ',' || text === '(';
    isSource = (level.amongSources && leadsToTable) || (text === 'table' && level.takesFrom);
  }
}
