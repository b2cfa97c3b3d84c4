import { compareDecimals, type Decimal } from '../../../base/decimals.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { ExactNumber, exactNumber, writeJson } from '../../../base/exact-json.ts';
import { listOf, objectOf, textOf } from './loose.ts';

const SIZES = ['minLength', 'maxLength', 'minItems', 'maxItems'];
const NUMBERS = [...SIZES, 'minimum', 'maximum', 'multipleOf'];
/** Documents use the others too loosely to enforce, so those go into the description. */
const ENFORCED_FORMATS = new Set(['date', 'date-time', 'email', 'uuid', 'ipv4', 'ipv6']);
const OBVIOUS_FORMAT = /^(u?int\d*|int-or-string|float|double|string|binary|file|password|)$/;
const LONGEST_SHOWN = 80;
/** A bound at the edge of a 64-bit integer or of a double says nothing. */
const EDGE_OF_A_TYPE = /^-?(922337203685477\d{4}|1844674407370955\d{4}|[\d.]+e\+?\d+)$/i;
/** `/…/` delimiters, POSIX classes and escapes such as `\A` compile in JavaScript, but mean something else. */
const FOREIGN_PATTERN = /^\/.*\/[a-z]*$|\[:[a-z]+:\]|&&|\\[AZzhHQEGRKX]/;

/** The limits on a single value, as JSON Schema 2020-12 writes them. */
export function constraintsOf(written: PlainObject, types: string[]): PlainObject {
  const flat = { ...written };
  for (const key of NUMBERS) if (/^-?\d+(\.\d+)?$/.test(textOf(flat[key]))) flat[key] = exactNumber(textOf(flat[key]));
  const kept: PlainObject = {};
  if (ENFORCED_FORMATS.has(textOf(flat.format))) kept.format = flat.format;
  if (typeof flat.pattern === 'string' && isUsable(flat.pattern)) kept.pattern = flat.pattern;
  for (const [inclusive, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const) {
    if (isBound(flat[inclusive])) kept[flat[exclusive] === true ? exclusive : inclusive] = flat[inclusive];
    if (isBound(flat[exclusive])) kept[exclusive] = flat[exclusive];
  }
  if (isBound(flat.multipleOf) && compareDecimals(flat.multipleOf, 0) > 0) kept.multipleOf = flat.multipleOf;
  for (const key of SIZES)
    if (isModest(flat[key]) && Number.isInteger(flat[key]) && flat[key] > 0) kept[key] = flat[key];
  if (flat.uniqueItems === true && types.includes('array')) kept.uniqueItems = true;
  return kept;
}

/** A default is described and not set: a set one would be sent, and could overwrite a field in an update. */
export function remarksOn(flat: PlainObject, withExample: boolean): string[] {
  const format = textOf(flat.contentEncoding ?? flat.format);
  const remarks: string[] = [];
  if (!OBVIOUS_FORMAT.test(format) && !ENFORCED_FORMATS.has(format))
    remarks.push(`Format: ${format === 'byte' ? 'base64' : format}.`);
  if (textOf(flat.contentMediaType)) remarks.push(`Content: ${textOf(flat.contentMediaType)}.`);
  const [listed] = Array.isArray(flat.examples) ? flat.examples : Object.values(objectOf(flat.examples));
  const example = flat.example ?? objectOf(listed).value ?? listed;
  const addsNothing = flat.enum || 'const' in flat || typeof example === 'boolean';
  if (isShort(flat.default)) remarks.push(`Default: ${flat.default}.`);
  else if (withExample && isShort(example) && !addsNothing) remarks.push(`Example: ${example}.`);
  return remarks;
}

const isShort = (value: unknown): boolean =>
  isScalar(value) && value !== null && value !== '' && String(value).length <= LONGEST_SHOWN;

/** The allowed values in the schema's own type, since YAML makes `enum: [1, true]` of what was meant as text. */
export function allowedValues(flat: PlainObject, types: string[]): unknown[] | undefined {
  const written = 'const' in flat ? [flat.const] : listOf(flat.enum);
  if (written.length === 0 || !written.every(isScalar)) return undefined;
  const [only, ...others] = types.filter((type) => type !== 'null');
  if (only === undefined || others.length > 0) return distinct(written);
  const values = written.map((value) => (value === null ? null : converted(value, only)));
  return values.includes(undefined) ? undefined : distinct(values);
}

export const distinct = <Value>(values: Value[]): Value[] => [
  ...new Map(values.map((value) => [writeJson(value), value])).values(),
];

function converted(value: unknown, type: string): unknown {
  if (type === 'string') return String(value);
  if (type === 'boolean') return /^(true|false)$/.test(String(value)) ? String(value) === 'true' : undefined;
  const number = exactNumber(String(value));
  return (type === 'number' || type === 'integer') && typeof number !== 'string' ? number : undefined;
}

const isScalar = (value: unknown): boolean =>
  value === null || value instanceof ExactNumber || (value !== undefined && typeof value !== 'object');

const isBound = (value: unknown): value is Decimal =>
  isModest(value) ||
  ((typeof value === 'number' || value instanceof ExactNumber) &&
    /^-?\d/.test(String(value)) &&
    !EDGE_OF_A_TYPE.test(String(value)));

const isModest = (value: unknown): value is number =>
  typeof value === 'number' && Math.abs(value) <= Number.MAX_SAFE_INTEGER;

function isUsable(pattern: string): boolean {
  try {
    return !FOREIGN_PATTERN.test(pattern) && !!new RegExp(pattern, /\\p/i.test(pattern) ? 'u' : '');
  } catch {
    return false;
  }
}
