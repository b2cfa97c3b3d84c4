import { type LiteralRules, readPlainText } from '../sql/literal-rules.ts';

export const sqliteLiterals: LiteralRules = {
  readText: readPlainText,
  // 100.0 would be bound as an integer, and a division by it would drop its fraction.
  standIn: (placeholder, { type, compared }) =>
    type === 'decimal' && !compared ? `cast(${placeholder} as real)` : placeholder,
};
