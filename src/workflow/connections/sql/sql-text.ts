import type { Table } from './schema.ts';
import { type Syntax, tokenize } from './tokens.ts';

export function quoteName(name: string, syntax: Syntax): string {
  const mark = syntax.nameQuote;
  return mark + name.replaceAll(mark, mark + mark) + mark;
}

export function quoteTable({ schema, name }: Table, syntax: Syntax): string {
  return (schema ? `${quoteName(schema, syntax)}.` : '') + quoteName(name, syntax);
}

export const joinedTexts = (texts: string[]): string =>
  texts.length === 1 ? String(texts[0]) : `concat_ws(' ', ${texts.join(', ')})`;

/** The words and quoted names in a piece of SQL, without their quotes. */
export function namesIn(sql: string, syntax: Syntax): string[] {
  return tokenize(sql, syntax).flatMap(({ type, text, start, end }) => {
    if (type === 'word') return sql.slice(start, end);
    const mark = text[0] ?? '';
    return type === 'quoted' && '"`['.includes(mark) ? text.slice(1, -1).replaceAll(mark + mark, mark) : [];
  });
}
