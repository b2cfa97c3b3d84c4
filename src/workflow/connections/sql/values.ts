import { PatchbayError } from '../../../base/errors.ts';
import { ExactNumber, exactNumber, writeJson } from '../../../base/exact-json.ts';

export const CASTS = ['json', 'numeric'] as const;

/** A value from `:name::json` or `:name::numeric`, in a database that cannot say what type a placeholder has. */
export class Cast {
  readonly type: (typeof CASTS)[number];
  readonly value: unknown;

  constructor(type: Cast['type'], value: unknown) {
    this.type = type;
    this.value = value;
  }
}

const DECIMAL = /^(-?)(\d+)(?:\.(\d+))?(?:[eE]([+-]?\d{1,3}))?$/;
const BASE64 = /^[\w+/-]*={0,2}$/;
const LONE_SURROGATE = /\p{Surrogate}/u;

export function unbindable(what: string, remedy: string): PatchbayError {
  return new PatchbayError('sql_error', `${what}, so the query was not sent. ${remedy}`);
}

export const isNumber = (value: unknown): value is number | ExactNumber =>
  typeof value === 'number' || value instanceof ExactNumber;

/** An integer or a decimal from a row. A whole one past 2^53 is always exact, since callers may round a bare one. */
export function readDecimal(digits: string): number | ExactNumber | string {
  const value = exactNumber(digits);
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  return new ExactNumber(digits.replace(/^0+/, ''));
}

/** Text that spells a number becomes that number. */
export const asNumber = (value: unknown): unknown =>
  typeof value === 'string' && DECIMAL.test(value) ? exactNumber(value) : value;

/** A number written out with no exponent, and no zero that says nothing. */
export function plainDigits(number: number | ExactNumber): { whole: string; fraction: string } | undefined {
  const [, sign, whole, fraction = '', exponent = 0] = DECIMAL.exec(String(number)) ?? [];
  if (whole === undefined) return undefined;
  const point = whole.length + Number(exponent);
  const digits = '0'.repeat(Math.max(0, -point)) + (whole + fraction).padEnd(point, '0');
  const cut = Math.max(0, point);
  let end = digits.length;
  while (end > cut && digits[end - 1] === '0') end--;
  return { whole: sign + (digits.slice(0, cut).replace(/^0+/, '') || '0'), fraction: digits.slice(cut, end) };
}

/** The number as a 64-bit integer, if it is one. */
export function asInt64(number: number | ExactNumber): bigint | undefined {
  const digits = plainDigits(number);
  if (!digits || digits.fraction || digits.whole.length > 20) return undefined;
  const integer = BigInt(digits.whole);
  return integer >= -(2n ** 63n) && integer < 2n ** 63n ? integer : undefined;
}

/** A parameter as a driver takes it: labelled base64 becomes bytes, and any other object or list JSON text. */
export function bindable(value: unknown): unknown {
  if (typeof value === 'string' && LONE_SURROGATE.test(value)) {
    throw unbindable('A text holds half of a surrogate pair, which UTF-8 cannot carry', 'Send whole characters.');
  }
  if (typeof value !== 'object' || value === null) return value;
  if (!('base64' in value) || typeof value.base64 !== 'string' || Object.keys(value).length > 1)
    return writeJson(value);
  // Node.js would skip what it cannot decode.
  if (BASE64.test(value.base64.replace(/\s/g, ''))) return Buffer.from(value.base64, 'base64');
  throw unbindable('A "base64" value holds characters that base64 does not have', 'Encode the bytes again.');
}
