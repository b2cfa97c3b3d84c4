/** A double holds any 15 digits, so only a longer number or a large exponent can lose one. */
const MAY_LOSE_DIGITS = /[\d.]{16}|\d[eE][+-]?\d{3}/;
const DECIMAL = /^[+-]?(\d*)\.?(\d*)(?:[eE][+-]?\d+)?$/;

/** A decimal as a number when no digit is lost, and as text otherwise. `NaN` and `Infinity` stay text. */
export function exactNumber(digits: string): number | string {
  const number = Number(digits);
  if (!Number.isFinite(number)) return digits;
  if (!MAY_LOSE_DIGITS.test(digits)) return number;
  return significantDigits(digits) === significantDigits(String(number)) ? number : digits;
}

/** JSON.parse, with each number read as `exactNumber` does. */
export function parseExactJson(text: string): unknown {
  // Parsing first keeps JSON.parse's own verdict and positions for malformed text.
  const value: unknown = JSON.parse(text);
  if (!MAY_LOSE_DIGITS.test(text)) return value;
  const quoted = quoteInexactNumbers(text);
  return quoted.length === text.length ? value : JSON.parse(quoted);
}

function significantDigits(decimal: string): string {
  const [, whole = '', fraction = ''] = DECIMAL.exec(decimal) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end);
}

function quoteInexactNumbers(json: string): string {
  const quoteOrNumber = /"|-?\d[\d.eE+-]*/g;
  let quoted = '';
  let copiedTo = 0;
  for (let match = quoteOrNumber.exec(json); match; match = quoteOrNumber.exec(json)) {
    const [token] = match;
    if (token === '"') {
      quoteOrNumber.lastIndex = endOfString(json, match.index);
    } else if (typeof exactNumber(token) === 'string') {
      quoted += `${json.slice(copiedTo, match.index)}"${token}"`;
      copiedTo = quoteOrNumber.lastIndex;
    }
  }
  return quoted + json.slice(copiedTo);
}

/** A pattern for a whole string would overflow the stack on one with millions of escapes. */
function endOfString(json: string, opening: number): number {
  for (let quote = json.indexOf('"', opening + 1); ; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
}
