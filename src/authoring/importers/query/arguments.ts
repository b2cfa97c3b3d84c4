import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { writeJson } from '../../../base/exact-json.ts';
import type { Dialect } from '../../../workflow/connections/sql/dialect.ts';
import { findPlaceholders } from '../../../workflow/connections/sql/placeholders.ts';
import { tokenize } from '../../../workflow/connections/sql/tokens.ts';
import { escapeTemplate } from '../../../workflow/expression/template.ts';
import { inAscii } from '../database/readable-names.ts';
import type { Literal } from './literals.ts';

/** A literal as a person is offered it. */
export interface Offer {
  /** Counted from 1, in the order of the statement. */
  number: number;
  text: string;
  /** What stands just before it. */
  before: string;
  name: string;
  chosen: boolean;
}

/** The literals that become arguments, each by its number, with the argument's name. */
export type Choice = { literal: number; name?: string }[];

const ARGUMENT_NAME = /^[A-Za-z]\w{0,63}$/;
const DATE = /^\d{4}-\d\d-\d\d$/;
const FILTERS = ['where', 'having', 'on'];
const COUNT_NAMES: Record<string, string> = { limit: 'limit', fetch: 'limit', offset: 'offset' };

const isPeriod = ({ type, operator }: Literal): boolean => type === 'interval' || operator === 'interval';
const keyOf = ({ value }: Literal): string => writeJson(value);

function nameFor(literal: Literal): string {
  const { clause, operator = '', subject = '', digits } = literal;
  if (isPeriod(literal)) return 'period';
  const spelt = inAscii(subject.replace(/([a-z\d])([A-Z])/g, '$1_$2')).toLowerCase();
  const name = COUNT_NAMES[clause] ?? (/[a-z].*/.exec(spelt.match(/[a-z\d]+/g)?.join('_') ?? '')?.[0] || 'value');
  const stem = name.slice(0, 50);
  if (/^(>=?|between)$/.test(operator)) return digits ? `min_${stem}` : `${stem}_from`;
  if (/^(<=?|and)$/.test(operator)) return digits ? `max_${stem}` : `${stem}_to`;
  return stem;
}

/** What filters or counts rows. A comparison with 0 or '' is more often part of the question than its subject. */
function isSensible(literal: Literal): boolean {
  const { clause, subject, value, compared } = literal;
  if (clause in COUNT_NAMES) return compared;
  return FILTERS.includes(clause) && (isPeriod(literal) || (!!subject && value !== 0 && value !== ''));
}

/** Literals that would get one name share it if they are equal, and are numbered if not. */
export function offersOf(sql: string, literals: Literal[], choice?: Choice): Offer[] {
  const valuesByName = new Map<string, string[]>();
  const offers = literals.map((literal, index): Offer => {
    const { start, end } = literal;
    const before = sql.slice(Math.max(0, start - 40), start).replace(/\s+/g, ' ');
    return { number: index + 1, text: sql.slice(start, end), before, name: '', chosen: !choice && isSensible(literal) };
  });
  for (const { literal, name = '' } of choice ?? []) {
    const offer = offers[literal - 1];
    if (!offer) throw invalid(`There is no literal ${literal}: the statement has ${offers.length}.`);
    if (name && !ARGUMENT_NAME.test(name))
      throw invalid(`"${name}" cannot name an argument. Use up to 64 of a-z, digits and _, starting with a letter.`);
    Object.assign(offer, { name, chosen: true });
  }
  const given = new Set(offers.map(({ name }) => name));
  for (const offer of offers.toSorted((a, b) => Number(b.chosen) - Number(a.chosen))) {
    const literal = literals[offer.number - 1] as Literal;
    const stem = offer.name || nameFor(literal);
    const values = valuesByName.get(stem) ?? (given.has(stem) && !offer.name ? [''] : []);
    if (offer.name && values.length > 0 && values[0] !== keyOf(literal))
      throw invalid(`Two literals are named "${stem}", but their values differ. Give each a name of its own.`);
    if (!values.includes(keyOf(literal))) values.push(keyOf(literal));
    if (offer.name || !given.has(stem) || values.length > 1) valuesByName.set(stem, values);
    const place = values.indexOf(keyOf(literal));
    offer.name = place === 0 ? stem : `${stem}_${place + 1}`;
  }
  return offers;
}

const invalid = (message: string) => new PatchbayError('invalid_request', message);

function schemaOf({ type, value, clause }: Literal): PlainObject {
  if (clause in COUNT_NAMES && type === 'integer') return { type, minimum: 0, default: value };
  const item = { type: type === 'integer' ? type : type === 'decimal' ? 'number' : 'string' };
  if (Array.isArray(value)) return { type: 'array', items: item, examples: [value] };
  return { ...item, ...(DATE.test(String(value)) && { format: 'date' }), examples: [value] };
}

/** The statement with a placeholder for each chosen literal, the schema of those arguments, and the values that they had. */
export function withArguments(sql: string, dialect: Dialect, literals: Literal[], offers: Offer[]) {
  const properties = new Map<string, PlainObject>();
  const args: PlainObject = {};
  // A colon of the statement's own, as in `tags[:n]`, must not be read as a placeholder.
  const splices = findPlaceholders(tokenize(sql, dialect), dialect).map(({ start }) => ({
    start,
    end: start + 1,
    text: ': ',
  }));
  for (const { number, name } of offers.filter(({ chosen }) => chosen)) {
    const literal = literals[number - 1] as Literal;
    const { start, end, value } = literal;
    if (!properties.has(name)) properties.set(name, schemaOf(literal));
    args[name] = value;
    const standIn = Array.isArray(value) ? `:${name}` : dialect.literals.standIn(`:${name}`, literal);
    const gap = (neighbour = '') => (/[\p{L}\p{N}_]/u.test(neighbour) ? ' ' : '');
    splices.push({ start, end, text: gap(sql[start - 1]) + standIn + gap(sql[end]) });
  }
  let query = '';
  let copiedTo = 0;
  for (const { start, end, text } of splices.sort((a, b) => a.start - b.start)) {
    query += sql.slice(copiedTo, start) + text;
    copiedTo = end;
  }
  const required = [...properties].filter(([, schema]) => !('default' in schema)).map(([name]) => name);
  return {
    query: escapeTemplate((query + sql.slice(copiedTo)).trim()),
    input: { type: 'object', properties: Object.fromEntries(properties), ...(required.length > 0 && { required }) },
    args,
  };
}
