/** What a literal is to the database. The last four are written as a word and a string, as in `DATE '2026-01-31'`. */
export type LiteralType = 'text' | 'integer' | 'decimal' | 'date' | 'time' | 'timestamp' | 'interval';

export interface LiteralUse {
  type: LiteralType;
  /** As it is spelt, for a number. */
  digits?: string;
  /** It is all of one side of a comparison, or a count of rows. */
  compared: boolean;
  /** The type that `::` casts it to. */
  castTo?: string;
}

/** How a database reads literals, and how a bound value takes the place of one. */
export interface LiteralRules {
  /** The text of a quoted token, or `undefined` if it is a name or its escapes cannot be read. */
  readText(token: string): string | undefined;
  /** What stands for the literal and its type's word, so that the value has the type that the literal had. */
  standIn(placeholder: string, use: LiteralUse): string;
  /** `INTERVAL 3 DAY` takes any expression, so the word is no part of the literal. */
  intervalTakesValue?: boolean;
}

/** The text between single quotes, in which a quote is written twice. */
export const readPlainText = (token: string): string | undefined =>
  token.startsWith("'") ? token.slice(1, -1).replaceAll("''", "'") : undefined;
