import type { Dialect } from './sql-database.ts';

/** A piece of SQL that is neither space nor a comment. */
export interface Token {
  type: 'word' | 'placeholder' | 'quoted' | 'symbol';
  /** In lower case for a word, and without the colon for a placeholder. */
  text: string;
  start: number;
  end: number;
}

const quoted = (mark: string): string => `${mark}(?:[^${mark}]+|${mark}${mark})*${mark}?`;
const escaped = (mark: string): string => String.raw`${mark}(?:[^${mark}\\]+|\\[^]|${mark}${mark})*${mark}?`;
const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
const RUNNABLE_COMMENT = String.raw`/\*M?!`;
const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;

function grammar(skipped: string[], quotes: string[]): RegExp {
  const alternatives = [
    String.raw`(?<skipped>\s+|${skipped.join('|')})`,
    `(?<quoted>${quotes.join('|')})`,
    `:(?<placeholder>${NAME})`,
    String.raw`(?<word>[\p{L}\p{N}_][\p{L}\p{M}\p{N}_$]*)`,
    `::|${RUNNABLE_COMMENT}|[^]`,
  ];
  return new RegExp(alternatives.join('|'), 'uy');
}

const GRAMMARS: Record<Dialect, RegExp> = {
  sqlite: grammar(['--[^\\n]*', BLOCK_COMMENT], [quoted("'"), quoted('"'), quoted('`'), String.raw`\[[^\]]*\]?`]),
  postgres: grammar(
    ['--[^\\r\\n]*', String.raw`/\*`],
    [`[eE]${escaped("'")}`, quoted("'"), quoted('"'), String.raw`(?<tag>\$(?:${NAME})?\$)[^]*?(?:\k<tag>|$)`],
  ),
  // MySQL may run what stands inside /*! */, so that is not skipped.
  mysql: grammar(
    [String.raw`(?:#|--(?=\s|$))[^\n]*`, `(?!${RUNNABLE_COMMENT})${BLOCK_COMMENT}`],
    [escaped("'"), escaped('"'), quoted('`')],
  ),
};

export function tokenize(sql: string, dialect: Dialect): Token[] {
  const pattern = GRAMMARS[dialect];
  const tokens: Token[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(sql); match; match = pattern.exec(sql)) {
    const { skipped, quoted, placeholder, word } = match.groups ?? {};
    const place = { start: match.index, end: pattern.lastIndex };
    if (skipped === '/*') pattern.lastIndex = endOfNestedComment(sql, place.end);
    else if (placeholder) tokens.push({ type: 'placeholder', text: placeholder, ...place });
    else if (word) tokens.push({ type: 'word', text: word.toLowerCase(), ...place });
    else if (!skipped) tokens.push({ type: quoted ? 'quoted' : 'symbol', text: match[0], ...place });
  }
  return tokens;
}

function endOfNestedComment(sql: string, from: number): number {
  const marks = /\/\*|\*\//g;
  marks.lastIndex = from;
  for (let depth = 1; depth > 0; ) {
    const mark = marks.exec(sql);
    if (!mark) return sql.length;
    depth += mark[0] === '/*' ? 1 : -1;
  }
  return marks.lastIndex;
}
