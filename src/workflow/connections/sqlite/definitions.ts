import { tokenize } from '../sql/tokens.ts';
import { sqliteSyntax } from './syntax.ts';

/** Each definition between the outer brackets of a CREATE TABLE. The columns come first, in their order. */
export function definitionsIn(sql: string): string[] {
  const definitions: string[] = [];
  let [depth, from] = [0, 0];
  for (const { type, text, start, end } of tokenize(sql, sqliteSyntax)) {
    if (type !== 'symbol') continue;
    if (depth === 1 && (text === ',' || text === ')')) definitions.push(sql.slice(from, start));
    if ((depth === 1 && text === ',') || (depth === 0 && text === '(')) from = end;
    depth += Number(text === '(') - Number(text === ')');
  }
  return definitions;
}
