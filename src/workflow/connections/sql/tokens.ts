/** How a database writes comments, strings and names. */
export interface Syntax {
  /** From `grammar`, below. */
  grammar: RegExp;
  /** What stands on each side of a quoted name. */
  nameQuote: string;
}

/** A piece of SQL that is neither space nor a comment. */
export interface Token {
  type: 'word' | 'placeholder' | 'quoted' | 'symbol';
  /** In lower case for a word, and without the colon for a placeholder. */
  text: string;
  start: number;
  end: number;
}

/** Text between two marks, in which the mark is written twice. */
export const quoted = (mark: string): string => `${mark}(?:[^${mark}]+|${mark}${mark})*${mark}?`;
/** Like `quoted`, where a backslash escapes too. */
export const escaped = (mark: string): string => String.raw`${mark}(?:[^${mark}\\]+|\\[^]|${mark}${mark})*${mark}?`;
export const BLOCK_COMMENT = String.raw`/\*[^]*?(?:\*/|$)`;
/** Only its opening, since no pattern can find where comments that nest end. */
export const NESTED_COMMENT = String.raw`/\*`;
export const NAME = String.raw`[\p{L}_][\p{L}\p{M}\p{N}_]*`;

/** Each part is a list of patterns. `symbols` are those of more than one character. */
export function grammar(parts: { comments: string[]; quotes: string[]; symbols?: string[] }): RegExp {
  const { comments, quotes, symbols = [] } = parts;
  const alternatives = [
    String.raw`(?<skipped>\s+|${comments.join('|')})`,
    `(?<quoted>${quotes.join('|')})`,
    `:(?<placeholder>${NAME})`,
    String.raw`(?<word>[\p{L}\p{N}_][\p{L}\p{M}\p{N}_$]*)`,
    '::',
    ...symbols,
    '[^]',
  ];
  return new RegExp(alternatives.join('|'), 'uy');
}

export const wordsOf = (tokens: Token[]): string[] =>
  tokens.filter(({ type }) => type === 'word').map(({ text }) => text);

export function tokenize(sql: string, syntax: Syntax): Token[] {
  const pattern = syntax.grammar;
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
