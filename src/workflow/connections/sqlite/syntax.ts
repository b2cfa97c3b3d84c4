import { BLOCK_COMMENT, grammar, quoted, type Syntax } from '../sql/tokens.ts';

export const sqliteSyntax: Syntax = {
  grammar: grammar({
    comments: ['--[^\\n]*', BLOCK_COMMENT],
    quotes: [quoted("'"), quoted('"'), quoted('`'), String.raw`\[[^\]]*\]?`],
  }),
  nameQuote: '"',
};
