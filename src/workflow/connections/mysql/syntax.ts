import { BLOCK_COMMENT, escaped, grammar, quoted, type Syntax } from '../sql/tokens.ts';

/** MySQL may run what stands in such a comment, so it is not skipped. */
const RUNNABLE_COMMENT = String.raw`/\*M?!`;

export const mysqlSyntax: Syntax = {
  grammar: grammar({
    comments: [String.raw`(?:#|--(?=\s|$))[^\n]*`, `(?!${RUNNABLE_COMMENT})${BLOCK_COMMENT}`],
    quotes: [escaped("'"), escaped('"'), quoted('`')],
    symbols: [RUNNABLE_COMMENT],
  }),
  nameQuote: '`',
};
