// A statement can give a field under another name, or spell out one of its values. This reads any dialect loosely, and
// whatever it does not understand counts as such a use.

const STATEMENT = /^\s*(?:--|\/\*|#|\(|(?:select|with|insert|replace|update|delete|merge|values|explain|call)\s)/i;
const TOKEN =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|(?:'[^']*')+|(?:"[^"]*")+|`[^`]*`|\$\$.*?\$\$|\d+\.\d+|[\p{L}\p{M}\p{N}_]+|\S/gsu;
/** A longer text is not taken apart, and so is masked whole. */
const LONGEST = 200_000;
const WORD = /[\p{L}\p{M}\p{N}_]+/gu;
const OPENS_LIST = ['select', 'returning'];
const BEFORE_ITEM = [...OPENS_LIST, 'distinct', ','];
const AFTER_ITEM = [',', 'from', ';', undefined];
const BEFORE_VALUE = [...BEFORE_ITEM, '(', '|'];
const COMBINES = ['union', 'except', 'intersect'];
const NAME = /^[\p{L}_"`]/u;
const AFTER_TABLE = new Set([
  ...COMBINES,
  ...'where on using join left right inner full cross natural group having order limit returning'.split(' '),
]);

export interface StatementUse {
  /** Its literals, if it does more with a sensitive field than list it. */
  literals: string[];
  /** Any of its columns may be made from a sensitive field. */
  renames: boolean;
}

export function useInStatement(text: string, names: ReadonlySet<string>): StatementUse | undefined {
  if (!STATEMENT.test(text)) return undefined;
  if (text.length > LONGEST) {
    const lowered = text.toLowerCase();
    return { literals: [...names].some((name) => lowered.includes(name)) ? [text] : [], renames: true };
  }
  const tokens = text.match(TOKEN) ?? [];
  const words = tokens.map((token) => token.toLowerCase());
  const isSingle = words.filter((word) => OPENS_LIST.includes(word)).length <= 1 && !words.includes('with');
  let [depth, inList, inSources, worksOn, renames] = [0, false, false, false, renamesWholeRows(words)];
  for (const [at, word] of words.entries()) {
    depth += Number(word === '(') - Number(word === ')');
    const endsList = word === 'from' && words[at - 1] !== 'distinct';
    if (depth === 0 && (OPENS_LIST.includes(word) || endsList)) inList = !endsList;
    // A function among the tables gives columns of its own.
    if (depth === 0 && (endsList || word === 'where')) inSources = endsList;
    if (!names.has(word.slice(1, -1)) && !word.match(WORD)?.some((part) => names.has(part))) continue;
    const before = words[at - 1] === '.' ? at - 3 : at - 1;
    const isListed = depth === 0 && BEFORE_ITEM.includes(words[before] ?? '') && AFTER_ITEM.includes(words[at + 1]);
    worksOn ||= !isListed;
    renames ||= !isSingle || (inList && !isListed) || (depth > 0 && inSources);
  }
  return { literals: worksOn ? tokens.flatMap((token) => literalIn(token, names)) : [], renames };
}

/** Whether it may rename fields that it never names: by their position, or as one value for a whole row. */
function renamesWholeRows(words: string[]): boolean {
  const isAll = (word: string, at: number): boolean =>
    word === 'table' || (word === '*' && AFTER_ITEM.includes(words[at + 1]));
  const isPositional = (word: string, at: number): boolean =>
    COMBINES.includes(word) ||
    (word === 'as' && words[at - 1] === ')' && ['(', 'not', 'materialized'].includes(words[at + 1] ?? ''));
  if (words.some(isAll) && words.some(isPositional)) return true;

  const [declared, sources] = [new Set<number>(), new Set<string | undefined>()];
  for (const [at, word] of words.entries()) {
    if (word !== 'from' && word !== 'join') continue;
    const table = words[at + 2] === '.' ? at + 3 : at + 1;
    const alias = table + (words[table + 1] === 'as' ? 2 : 1);
    if (!NAME.test(words[table] ?? '')) continue;
    const places = NAME.test(words[alias] ?? '') && !AFTER_TABLE.has(words[alias] ?? '') ? [table, alias] : [table];
    // As in `from staff s(a, b)`.
    if (places.length > 1 && words[alias + 1] === '(') return true;
    for (const place of places) {
      declared.add(place);
      sources.add(words[place]);
    }
  }
  return words.some(
    (word, at) =>
      sources.has(word) &&
      !declared.has(at) &&
      BEFORE_VALUE.includes(words[at - 1] ?? '') &&
      !['.', '('].includes(words[at + 1] ?? ''),
  );
}

function literalIn(token: string, names: ReadonlySet<string>): string[] {
  if (/^\d/.test(token)) return [token];
  if (token.startsWith('$$')) return [token.slice(2, -2)];
  // MySQL and SQLite take text in double quotes too.
  const inside = token.slice(1, -1);
  return /^['"]/.test(token) && !names.has(inside.toLowerCase()) ? [inside] : [];
}
