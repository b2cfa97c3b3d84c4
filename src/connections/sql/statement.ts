import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/plain-object.ts';
import { findForeignPlaceholder, findPlaceholders, type Placeholder } from './placeholders.ts';
import { refusalInTransaction, refusalOf } from './refusals.ts';
import type { Dialect, Query } from './sql-database.ts';
import { tokenize } from './tokens.ts';

const NO_ROWS = { sqlite: '', mysql: 'select null from dual where false' };

/** A query with `:name` placeholders, read once and bound for each call. No value ever becomes part of its text. */
export class Statement {
  readonly names: ReadonlySet<string>;
  readonly isEmpty: boolean;
  readonly foreignPlaceholder: string | undefined;
  readonly #dialect: Dialect;
  readonly #write: boolean;
  readonly #refusal: string | undefined;
  readonly #refusalInTransaction: string | undefined;
  readonly #slots: (Placeholder & { textBefore: string })[];
  readonly #tail: string;

  constructor(sql: string, dialect: Dialect, write = false) {
    const tokens = tokenize(sql, dialect);
    const placeholders = findPlaceholders(tokens, dialect);
    this.names = new Set(placeholders.map(({ name }) => name));
    this.isEmpty = !tokens.some(({ type }) => type === 'word');
    this.foreignPlaceholder = findForeignPlaceholder(tokens, dialect);
    this.#dialect = dialect;
    this.#write = write;
    this.#refusal = refusalOf(tokens, dialect, write);
    this.#refusalInTransaction = refusalInTransaction(tokens, dialect);
    this.#slots = placeholders.map((placeholder, index) => ({
      ...placeholder,
      textBefore: sql.slice(placeholders[index - 1]?.end ?? 0, placeholder.start),
    }));
    this.#tail = sql.slice(placeholders.at(-1)?.end ?? 0);
  }

  bind(params: PlainObject, inTransaction = false): Query {
    const refusal = this.#refusal ?? (inTransaction ? this.#refusalInTransaction : undefined);
    if (refusal) throw new PatchbayError('sql_error', refusal);
    const dialect = this.#dialect;
    const values: unknown[] = [];
    const shared: string[] = [];
    let text = '';
    for (const slot of this.#slots) {
      const value = valueFor(slot, params);
      text += slot.textBefore;
      text += dialect === 'postgres' ? numbered(slot, value, values, shared) : positional(slot, value, values, dialect);
    }
    return { text: text + this.#tail, values, write: this.#write };
  }
}

function valueFor({ name, role }: Placeholder, params: PlainObject): unknown {
  const value = (Object.hasOwn(params, name) ? params[name] : null) ?? null;
  if (role === 'value') return value;
  if (role === 'test') return value === null ? null : 1;
  if (role !== 'member') return Array.isArray(value) ? value : [value];
  if (!Array.isArray(value)) return value;
  throw new PatchbayError('sql_error', `:${name} is a list, so it must stand alone in its brackets: IN (:${name}).`);
}

function positional({ role }: Placeholder, value: unknown, values: unknown[], dialect: keyof typeof NO_ROWS): string {
  if (role !== 'in' && role !== 'not in') {
    values.push(value);
    return '?';
  }
  const list = value as unknown[];
  for (const item of list) values.push(item ?? null);
  return `${role} (${list.length === 0 ? NO_ROWS[dialect] : `?${', ?'.repeat(list.length - 1)}`})`;
}

/** A name keeps its number, so that PostgreSQL sees an expression in GROUP BY as the one that was selected. */
function numbered({ name, role }: Placeholder, value: unknown, values: unknown[], shared: string[]): string {
  const key = `${role} ${name}`;
  if (!shared.includes(key)) {
    shared.push(key);
    values.push(value);
  }
  const mark = `$${shared.indexOf(key) + 1}`;
  if (role === 'in') return `= any(${mark})`;
  if (role === 'not in') return `<> all(${mark})`;
  // IS NULL gives PostgreSQL nothing to infer a type from. The space keeps the mark out of a word before it.
  return role === 'test' ? ` ${mark}::text` : ` ${mark}`;
}
