import type { Binder, Dialect } from './dialect.ts';
import type { Token } from './tokens.ts';
import { CASTS, type Cast } from './values.ts';

/** A `:name`, and the stretch of the query that is rewritten for it. */
export interface Placeholder {
  name: string;
  /** `in` and `not in` stand for the whole of `IN (:name)`; `member` is one of several there; `test` precedes `IS NULL`. */
  role: 'value' | 'in' | 'not in' | 'member' | 'test';
  /** Only where the database has no casts of its own. */
  cast?: Cast['type'];
  start: number;
  end: number;
}

const BEFORE_CONDITION = new Set(['(', ',', 'select', 'where', 'and', 'or', 'not', 'when', 'on', 'having']);

export function findPlaceholders(tokens: Token[], dialect: Dialect): Placeholder[] {
  const at = (index: number): string => (tokens[index]?.type === 'placeholder' ? ':' : (tokens[index]?.text ?? ''));
  const found: Placeholder[] = [];
  const brackets: ('list' | 'subscript' | 'other')[] = [];
  for (const [index, { type, text: name, start, end }] of tokens.entries()) {
    const [before, here, after] = [at(index - 1), at(index), at(index + 1)];
    if (here === '(') brackets.push(before === 'in' && after !== 'select' ? 'list' : 'other');
    else if (here === '[') brackets.push('subscript');
    else if (here === ')' || here === ']') brackets.pop();
    if (type !== 'placeholder') continue;

    const touchesOperand = tokens[index - 1]?.end === start && tokens[index - 1]?.type !== 'symbol';
    if (dialect.hasArraySlices && brackets.at(-1) === 'subscript' && touchesOperand) continue;

    const cast = !dialect.hasCasts && after === '::' && CASTS.find((one) => one === at(index + 2));
    if (cast) {
      found.push({ name, role: 'value', cast, start, end: tokens[index + 2]?.end ?? end });
      continue;
    }
    const listed = brackets.at(-1) === 'list' && ['(', ','].includes(before) && [')', ','].includes(after);
    if (listed && before === '(' && after === ')') {
      const negated = at(index - 3) === 'not';
      const [first, last] = [tokens[index - (negated ? 3 : 2)], tokens[index + 1]];
      found.push({ name, role: negated ? 'not in' : 'in', start: first?.start ?? start, end: last?.end ?? end });
      continue;
    }
    const testsNull = after === 'is' && at(index + (at(index + 2) === 'not' ? 3 : 2)) === 'null';
    const role = testsNull && BEFORE_CONDITION.has(before) ? 'test' : 'value';
    found.push({ name, role: listed ? 'member' : role, start, end });
  }
  return found;
}

/** A placeholder in the database's own style, which nothing would bind. */
export function findForeignPlaceholder(tokens: Token[], dialect: Dialect): string | undefined {
  // The body of a function or a prepared statement has parameters of its own.
  if (tokens[0]?.text === 'create' || tokens[0]?.text === 'prepare') return undefined;
  const index = tokens.findIndex(({ type, text }) => type === 'symbol' && dialect.placeholderMarks.includes(text));
  const [mark, next] = [tokens[index], tokens[index + 1]];
  return mark && mark.text + (next?.type === 'word' && next.start === mark.end ? next.text : '');
}

/** For a database whose placeholders are `?`. `emptyList` is what stands in the brackets of `IN` for no items. */
export function positionalBinder(values: unknown[], emptyList = ''): Binder {
  return ({ role }, value) => {
    if (role !== 'in' && role !== 'not in') {
      values.push(value);
      return '?';
    }
    const items = value as unknown[];
    for (const item of items) values.push(item ?? null);
    return `${role} (${items.length === 0 ? emptyList : `?${', ?'.repeat(items.length - 1)}`})`;
  };
}
