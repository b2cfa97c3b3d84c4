import type { Dialect } from '../dialect.ts';
import { READS } from '../refusals.ts';
import { type Syntax, tokenize, wordsOf } from '../tokens.ts';

export const ONLY_READS = 'Only one statement that reads, such as SELECT, can be run here.';

/** Refuses early, and in plain words, what the database's read-only mode would refuse or would let through. */
export function refusalOfStatement(sql: string, dialect: Dialect): string | undefined {
  const tokens = tokenize(sql, dialect);
  const words = wordsOf(tokens);
  const [first] = words;
  if (first === undefined) return `The statement is empty. ${ONLY_READS}`;
  if (sql.includes('\0')) return 'The statement holds a NUL character. Take it out.';
  const end = tokens.findIndex(({ text }) => text === ';');
  if (end >= 0 && tokens.slice(end).some(({ text }) => text !== ';'))
    return 'These are several statements. Send them one at a time.';
  if (!READS.has(first)) return `${first.toUpperCase().slice(0, 40)} is not allowed: this is read-only. ${ONLY_READS}`;
  if (words.includes('into') || (first === 'explain' && words.includes('create')) || dialect.refusalOfRead?.(tokens))
    return `The statement would write, take locks or change a setting, and this is read-only. ${ONLY_READS}`;
  return undefined;
}

/**
 * A statement without its strings, to look for names in. Escapes and comments are where a database might disagree with
 * us on where a string ends, so with any of those the answer is `undefined`, and the whole text must be searched.
 */
export function withoutStrings(sql: string, syntax: Syntax): string | undefined {
  if (/[\\$#]|--|\/\*/.test(sql)) return undefined;
  if (!sql.includes("'")) return sql;
  let [code, from] = ['', 0];
  for (const { text, start, end } of tokenize(sql, syntax)) {
    if (!text.startsWith("'")) continue;
    code += `${sql.slice(from, start)}''`;
    from = end;
  }
  return code + sql.slice(from);
}
