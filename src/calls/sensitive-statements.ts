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

export interface StatementUse {
  /** Its literals, if it does more with a sensitive field than list it. */
  literals: string[];
  /** Any of its columns may be made from a sensitive field. */
  renames: boolean;
}

export function useInStatement(text: string, names: ReadonlySet<string>): StatementUse | undefined {
  if (!STATEMENT.test(text)) return undefined;
  const lowered = text.toLowerCase();
  if (![...names].some((name) => lowered.includes(name))) return undefined;
  if (text.length > LONGEST) return { literals: [text], renames: true };
  const tokens = text.match(TOKEN) ?? [];
  const words = tokens.map((token) => token.toLowerCase());
  const isSingle = words.filter((word) => OPENS_LIST.includes(word)).length <= 1 && !words.includes('with');
  let [depth, inList, inSources, worksOn, renames] = [0, false, false, false, false];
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

function literalIn(token: string, names: ReadonlySet<string>): string[] {
  if (/^\d/.test(token)) return [token];
  if (token.startsWith('$$')) return [token.slice(2, -2)];
  // MySQL and SQLite take text in double quotes too.
  const inside = token.slice(1, -1);
  return /^['"]/.test(token) && !names.has(inside.toLowerCase()) ? [inside] : [];
}
