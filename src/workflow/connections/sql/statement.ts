import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import type { Dialect } from './dialect.ts';
import { findOptionalParts, isKept, type OptionalPart, settleParts } from './optional-parts.ts';
import { findForeignPlaceholder, findPlaceholders, type Placeholder } from './placeholders.ts';
import { refusalOf } from './refusals.ts';
import type { Query } from './sql-database.ts';
import { tokenize } from './tokens.ts';
import { Cast } from './values.ts';

const MOST_KEPT_VARIANTS = 100;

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
    this.#refusalInTransaction = dialect.refusalInTransaction?.(tokens);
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
    const values: unknown[] = [];
    const bind = this.#dialect.binder(values);
    let text = '';
    for (const slot of this.#slots) text += slot.textBefore + bind(slot, valueFor(slot, params));
    return { text: text + this.#tail, values, write: this.#write };
  }

  /** The statement with each optional part in turn, since some exclude each other. The values are stand-ins. */
  forms(): Query[] {
    const always = Object.fromEntries([...this.names].map((name) => [name, 1]));
    for (const { name } of this.#parts) delete always[name];
    const choices = this.#parts.map(({ start, end }) => {
      const kept = this.#parts.filter((around) => around.start <= start && around.end >= end);
      return Object.fromEntries(kept.map(({ name, item }) => [name, item === undefined ? 1 : [item]]));
    });
    const forms = (choices.length > 0 ? choices : [{}]).map((choice) => this.bind({ ...always, ...choice }));
    return [...new Map(forms.map((form) => [form.text, form])).values()];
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
