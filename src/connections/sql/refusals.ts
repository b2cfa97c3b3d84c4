import type { Dialect } from './sql-database.ts';
import type { Token } from './tokens.ts';

export const ALLOW_WRITES = 'If it is meant to change the database, add "write: true" to the step.';

const READS = new Set(['select', 'with', 'values', 'table', 'show', 'explain', 'describe', 'desc']);
const TRANSACTION_CONTROL = new Set([
  'begin',
  'start',
  'commit',
  'end',
  'rollback',
  'abort',
  'savepoint',
  'release',
  'xa',
]);
const MYSQL_TRANSACTIONAL = new Set([...READS, 'insert', 'update', 'delete', 'replace', 'set', 'call', 'do']);

const wordsOf = (tokens: Token[]): string[] => tokens.filter(({ type }) => type === 'word').map(({ text }) => text);

/**
 * Why a statement may not run. The database itself stops a read from changing data; this covers what its read-only
 * mode lets through, such as switching that mode off, attaching a file or writing one.
 */
export function refusalOf(tokens: Token[], dialect: Dialect, write: boolean): string | undefined {
  const words = wordsOf(tokens);
  const [first = '', second] = words;
  if (TRANSACTION_CONTROL.has(first) || (first === 'prepare' && second === 'transaction')) {
    return `A query cannot ${first.toUpperCase()} a transaction itself. Put the steps inside a "transaction" step.`;
  }
  if (write) return undefined;
  // SQLite obeys some pragmas while it only prepares them, even under EXPLAIN.
  if (dialect === 'sqlite' && (first === 'pragma' || (first === 'explain' && words.includes('pragma')))) {
    return "The step is read-only, so it cannot run PRAGMA. To read one, select from it: select * from pragma_table_info('orders').";
  }
  if (!READS.has(first)) return `The step is read-only, so it cannot run ${first.toUpperCase()}. ${ALLOW_WRITES}`;
  if (
    dialect === 'mysql' &&
    words.some((word, index) => word === 'into' && /^(out|dump)file$/.test(words[index + 1] ?? ''))
  ) {
    return `The step is read-only, so it cannot write a file. ${ALLOW_WRITES}`;
  }
  return undefined;
}

/** MySQL commits the open transaction before it changes a table's definition, so that could not be rolled back. */
export function refusalInTransaction(tokens: Token[], dialect: Dialect): string | undefined {
  const [first = '', second] = wordsOf(tokens);
  if (dialect !== 'mysql' || MYSQL_TRANSACTIONAL.has(first) || second === 'temporary') return undefined;
  return `MySQL would commit the transaction before ${first.toUpperCase()}. Move this step out of the "transaction".`;
}
