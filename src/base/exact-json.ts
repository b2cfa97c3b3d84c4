/** A double holds any 15 digits, so only a longer number or a large exponent can lose one. */
const MAY_LOSE_DIGITS = /[\d.]{16}|\d[eE][+-]?\d{3}/;
const DECIMAL = /^[+-]?(\d*)\.?(\d*)(?:[eE][+-]?\d+)?$/;
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** Carries a number through JSON.parse and JSON.stringify as a string. It never leaves the process, so no data can hold it. */
const MARK = `${crypto.getRandomValues(new Uint32Array(4)).join('-')}:`;
const MARKED = new RegExp(`"${MARK}([^"]+)"`, 'g');
let writing = false;
let met = false;

/** A number that a double cannot hold, kept as the JSON that it was written in. */
export class ExactNumber {
  readonly digits: string;

  constructor(digits: string) {
    this.digits = digits;
  }

  toString(): string {
    return this.digits;
  }

  /** Plain JSON.stringify gives the digits as text, which no reader rounds. */
  toJSON(): string {
    met = true;
    return writing ? MARK + this.digits : this.digits;
  }
}

/** A decimal as a plain number when that prints the same value. Anything else, such as `NaN`, stays text. */
export function exactNumber(digits: string): number | ExactNumber | string {
  const number = Number(digits);
  if (!MAY_LOSE_DIGITS.test(digits)) return Number.isFinite(number) ? number : digits;
  const json = digits.replace(/^(?:\+|(-))?0*(?=\d)/, '$1');
  // From 1e21 a whole number prints with an exponent, which a reader of integers refuses.
  const same = /^-?\d+$/.test(json)
    ? String(number) === json
    : Number.isFinite(number) && significantDigits(json) === significantDigits(String(number));
  if (same) return number;
  return JSON_NUMBER.test(json) ? new ExactNumber(json) : digits;
}

/** The number in a text such as a result gives for a long one. */
export function longNumberIn(text: string): ExactNumber | undefined {
  if (!JSON_NUMBER.test(text)) return undefined;
  const number = exactNumber(text);
  const isLong = number instanceof ExactNumber || (/^-?\d+$/.test(text) && !Number.isSafeInteger(number));
  return isLong ? new ExactNumber(text) : undefined;
}

export const mayHoldLongNumbers = (json: string): boolean => MAY_LOSE_DIGITS.test(json);

/** JSON.parse, with each number read as `exactNumber` does. */
// biome-ignore lint/suspicious/noExplicitAny: it stands in for JSON.parse
export function parseJson(text: string): any {
  if (!MAY_LOSE_DIGITS.test(text)) return JSON.parse(text);
  const marked = quoteLongNumbers(text, MARK);
  if (marked.length === text.length) return JSON.parse(text);
  // This keeps JSON.parse's own verdict and positions for malformed text.
  JSON.parse(text);
  return parseMarked(marked);
}

/** JSON.stringify, with each `ExactNumber` written as the bare number that it is. `undefined` gives `null`. */
export function writeJson(value: unknown, indent?: number): string {
  const json = writeMarked(value, indent);
  return met ? withoutMarks(json) : json;
}

/** As `writeJson`, and says whether the value held an `ExactNumber`. */
export function writeNotingLongNumbers(value: unknown): { json: string; longNumbers: boolean } {
  return { json: writeJson(value), longNumbers: met };
}

/** JSON whose long numbers are marked strings, which a library that parses or writes JSON itself leaves alone. */
export function writeMarked(value: unknown, indent?: number): string {
  writing = true;
  met = false;
  try {
    return JSON.stringify(value, undefined, indent) ?? 'null';
  } finally {
    writing = false;
  }
}

export const parseMarked = (json: string): unknown => unmarked(JSON.parse(json));

/** A reviver would take many times as long as the parsing. */
function unmarked(value: unknown): unknown {
  if (typeof value === 'string') return value.startsWith(MARK) ? new ExactNumber(value.slice(MARK.length)) : value;
  if (typeof value !== 'object' || value === null) return value;
  const holder = value as Record<string | number, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const inner = unmarked(holder[key]);
    if (inner !== holder[key]) holder[key] = inner;
  }
  return value;
}

export const withoutMarks = (json: string): string => json.replace(MARKED, '$1');

/** The value with text for each `ExactNumber`, and its JSON. It is the very same value if it holds none. */
export function withNumbersAsText<Value>(value: Value): { value: Value; json: string } {
  met = false;
  const json = JSON.stringify(value) ?? 'null';
  return { value: met ? JSON.parse(json) : value, json };
}

function significantDigits(decimal: string): string {
  const [, whole = '', fraction = ''] = DECIMAL.exec(decimal) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

/** Turns each long number into a string. Stored records are read with it, so what it gives must never change. */
export function quoteLongNumbers(json: string, mark = ''): string {
  const quoteOrNumber = /"|-?\d[\d.eE+-]*/g;
  let quoted = '';
  let copiedTo = 0;
  for (let match = quoteOrNumber.exec(json); match; match = quoteOrNumber.exec(json)) {
    const [token] = match;
    if (token === '"') {
      quoteOrNumber.lastIndex = closingQuote(json, match.index) + 1;
    } else if (exactNumber(token) instanceof ExactNumber) {
      quoted += `${json.slice(copiedTo, match.index)}"${mark}${token}"`;
      copiedTo = quoteOrNumber.lastIndex;
    }
  }
  return quoted + json.slice(copiedTo);
}

/** Where the string that opens here ends. A pattern for it would overflow the stack on millions of escapes. */
export function closingQuote(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return json.length;
}

const [QUOTE, OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [34, 91, 93, 123, 125];

/** Checked on the text, since parsing a deep document is itself slow and what comes after it recurses. */
export function nestsDeeperThan(json: string, limit: number): boolean {
  if (json.length <= limit * 2) return false;
  let depth = 0;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) at = closingQuote(json, at);
    else if (code === CLOSE_LIST || code === CLOSE_MAP) depth--;
    else if ((code === OPEN_LIST || code === OPEN_MAP) && ++depth > limit) return true;
  }
  return false;
}

export type PlainObject = Record<string, unknown>;

export function isPlainObject(value: unknown): value is PlainObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);
}
