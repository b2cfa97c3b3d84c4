import { escaped, grammar, NAME, NESTED_COMMENT, quoted, type Syntax } from '../sql/tokens.ts';

const DOLLAR_QUOTED = String.raw`(?<tag>\$(?:${NAME})?\$)[^]*?(?:\k<tag>|$)`;

export const postgresSyntax: Syntax = {
  grammar: grammar({
    comments: ['--[^\\r\\n]*', NESTED_COMMENT],
    quotes: [`[eE]${escaped("'")}`, quoted("'"), quoted('"'), DOLLAR_QUOTED],
  }),
  nameQuote: '"',
};
