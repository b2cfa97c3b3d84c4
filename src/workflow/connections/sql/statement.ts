import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/plain-object.ts';
import { findOptionalParts, isKept, type OptionalPart, settleParts } from './optional-parts.ts';
import { findForeignPlaceholder, findPlaceholders, type Placeholder } from './placeholders.ts';
import { refusalInTransaction, refusalOf } from './refusals.ts';
import type { Dialect, Query } from './sql-database.ts';
import { tokenize } from './tokens.ts';
import { Cast } from './values.ts';

const MOST_KEPT_VARIANTS = 100;
const LONG_NUMBER = /^-?[\d.]{16,}$/;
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
  readonly #sql: string;
  readonly #parts: OptionalPart[];
  /** The statement without braces, for each choice of optional parts that calls have made. */
  readonly #variants = new Map<string, Statement>();

  constructor(sql: string, dialect: Dialect, write = false) {
    const tokens = tokenize(sql, dialect);
    const placeholders = findPlaceholders(tokens, dialect);
    this.#sql = sql;
    this.#parts = findOptionalParts(sql, tokens);
    this.names = new Set([...placeholders, ...this.#parts].map(({ name }) => name));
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
    if (this.#parts.length > 0) return this.#variantFor(params).bind(params, inTransaction);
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

  #variantFor(params: PlainObject): Statement {
    let key = '';
    for (const part of this.#parts) key += isKept(part, params) ? '1' : '0';
    let variant = this.#variants.get(key);
    if (!variant) {
      if (this.#variants.size >= MOST_KEPT_VARIANTS) this.#variants.clear();
      variant = new Statement(settleParts(this.#sql, this.#parts, params, this.#dialect), this.#dialect, this.#write);
      this.#variants.set(key, variant);
    }
    return variant;
  }
}

function valueFor({ name, role, cast }: Placeholder, params: PlainObject): unknown {
  const value = (Object.hasOwn(params, name) ? params[name] : null) ?? null;
  if (role === 'value') return cast && value !== null ? new Cast(cast, value) : value;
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
  if (dialect === 'mysql' && list.length > 1 && list.some((item) => typeof item === 'string' && LONG_NUMBER.test(item)))
    return `${role} (${exactList(list.length)})`;
  return `${role} (${list.length === 0 ? NO_ROWS[dialect] : `?${', ?'.repeat(list.length - 1)}`})`;
}

/**
 * MariaDB compares a number with a list of texts as doubles, and so matches a long key's neighbours. MySQL does that with
 * rows of text instead. Each runs only its own comments, so MariaDB reads rows here, and MySQL a list.
 */
const exactList = (length: number): string =>
  `/*M! select */ ?${' /*!50700 , */ /*M! union all select */ ?'.repeat(length - 1)}`;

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
