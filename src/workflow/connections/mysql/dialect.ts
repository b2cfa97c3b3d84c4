import type { Dialect } from '../sql/dialect.ts';
import { positionalBinder } from '../sql/placeholders.ts';
import { READS, readCannot } from '../sql/refusals.ts';
import { wordsOf } from '../sql/tokens.ts';
import { mysqlLiterals } from './literals.ts';
import { mysqlSyntax } from './syntax.ts';

const TRANSACTIONAL = new Set([...READS, 'insert', 'update', 'delete', 'replace', 'set', 'call', 'do']);

/** For MariaDB too. */
export const mysqlDialect: Dialect = {
  name: 'mysql',
  product: 'MySQL',
  schemes: ['mysql', 'mariadb'],
  ...mysqlSyntax,
  literals: mysqlLiterals,
  placeholderMarks: ['?'],
  hasCasts: false,
  hasArraySlices: false,
  lastInsertId: 'last_insert_id()',
  binder: (values) => positionalBinder(values, 'select null from dual where false'),

  refusalOfRead(tokens) {
    const words = wordsOf(tokens);
    if (!READS.has(words[0] ?? '')) return undefined;
    // The server's version decides whether it runs such a comment, so the statement could be of any kind.
    if (tokens.some(({ text }) => text.startsWith('/*'))) return readCannot('hold a /*! */ comment');
    const text = words.join(' ');
    if (/into (out|dump)file\b/.test(text)) return readCannot('write a file');
    // Inside a transaction, undoing what a read changed would also release its locks.
    return /\b(for update|for share|lock in share mode)\b/.test(text) ? readCannot('lock rows') : undefined;
  },

  /** MySQL commits the open transaction before it changes a table's definition, so that could not be rolled back. */
  refusalInTransaction(tokens) {
    const [first = '', second] = wordsOf(tokens);
    if (TRANSACTIONAL.has(first) || second === 'temporary') return undefined;
    return `MySQL would commit the transaction before ${first.toUpperCase()}. Move this step out of the "transaction".`;
  },

  readSchema: async (database) => (await import('./mysql-schema.ts')).readSchema(database),
  explorer: async () => (await import('./explorer.ts')).explorer,
};
