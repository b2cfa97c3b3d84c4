import type { Dialect } from '../sql/dialect.ts';
import { positionalBinder } from '../sql/placeholders.ts';
import { wordsOf } from '../sql/tokens.ts';
import { sqliteLiterals } from './literals.ts';
import { sqliteSyntax } from './syntax.ts';

export const sqliteDialect: Dialect = {
  name: 'sqlite',
  product: 'SQLite',
  schemes: [],
  ...sqliteSyntax,
  literals: sqliteLiterals,
  placeholderMarks: ['?', '$', '@'],
  hasCasts: false,
  hasArraySlices: false,
  defaultRow: 'default values',
  binder: (values) => positionalBinder(values),

  refusalOfRead(tokens) {
    const words = wordsOf(tokens);
    // SQLite obeys some pragmas while it only prepares them, even under EXPLAIN.
    if (words[0] !== 'pragma' && !(words[0] === 'explain' && words.includes('pragma'))) return undefined;
    return "The step is read-only, so it cannot run PRAGMA. To read one, select from it: select * from pragma_table_info('orders').";
  },

  readSchema: async (database) => (await import('./sqlite-schema.ts')).readSchema(database),
  explorer: async () => (await import('./explorer.ts')).explorer,
};
