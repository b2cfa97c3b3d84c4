import type { LiteralRules, LiteralType } from '../sql/literal-rules.ts';

/** `\%` and `\_` keep their backslash, for LIKE. */
const ESCAPES: Record<string, string> = {
  0: '\0',
  b: '\b',
  n: '\n',
  r: '\r',
  t: '\t',
  Z: '\x1a',
  '%': '\\%',
  _: '\\_',
};
const CASTS: Partial<Record<LiteralType, string>> = { date: 'date', time: 'time(6)', timestamp: 'datetime(6)' };

export const mysqlLiterals: LiteralRules = {
  readText(token) {
    const mark = token.charAt(0);
    if (mark === '`') return undefined;
    return token
      .slice(1, -1)
      .replace(new RegExp(`\\\\([^])|${mark}${mark}`, 'g'), (_, next?: string) =>
        next ? (ESCAPES[next] ?? next) : mark,
      );
  },
  standIn: (placeholder, { type }) => (CASTS[type] ? `cast(${placeholder} as ${CASTS[type]})` : placeholder),
  intervalTakesValue: true,
};
