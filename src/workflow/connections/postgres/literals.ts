import { type LiteralRules, readPlainText } from '../sql/literal-rules.ts';

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' };
const ESCAPE = /''|\\u(\p{AHex}{4})|\\U(\p{AHex}{8})|((?:\\[0-7]{1,3}|\\x\p{AHex}{1,2})+)|\\(.)/gsu;

function readEscape(_: string, short?: string, long?: string, bytes?: string, next?: string): string {
  const point = short ?? long;
  if (point) return String.fromCodePoint(Number.parseInt(point, 16));
  if (!bytes) return next ? (ESCAPES[next] ?? next) : "'";
  const codes = bytes.split('\\').slice(1);
  return Buffer.from(codes.map((code) => Number(code.startsWith('x') ? `0${code}` : `0o${code}`))).toString();
}

export const postgresLiterals: LiteralRules = {
  readText(token) {
    if (/^e/i.test(token)) return token.slice(2, -1).replace(ESCAPE, readEscape);
    if (!token.startsWith('$')) return readPlainText(token);
    const tag = token.indexOf('$', 1) + 1;
    return token.slice(tag, -tag);
  },

  standIn(placeholder, { type, digits, compared, castTo }) {
    // Text that is bound as JSON becomes a JSON string.
    if (type === 'text') return castTo?.startsWith('json') ? `${placeholder}::text` : placeholder;
    if (type === 'decimal') return `${placeholder}::numeric`;
    if (type !== 'integer') return `${placeholder}::${type}`;
    // A bare placeholder takes the type of the other side, which may be as narrow as a smallint.
    const size = Math.abs(Number(digits));
    if (compared && size < 2 ** 15) return placeholder;
    return `${placeholder}::${size >= 2 ** 63 ? 'numeric' : compared || size >= 2 ** 31 ? 'bigint' : 'integer'}`;
  },
};
