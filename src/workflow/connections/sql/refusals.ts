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
  const action = dialect === 'mysql' ? beyondMysqlRead(tokens) : undefined;
  return action && `The step is read-only, so it cannot ${action}. ${ALLOW_WRITES}`;
}

function beyondMysqlRead(tokens: Token[]): string | undefined {
  // The server's version decides whether it runs such a comment, so the statement could be of any kind.
  if (tokens.some(({ text }) => text.startsWith('/*'))) return 'hold a /*! */ comment';
  const words = wordsOf(tokens).join(' ');
  if (/into (out|dump)file\b/.test(words)) return 'write a file';
  // Inside a transaction, undoing what a read changed would also release its locks.
  return /\b(for update|for share|lock in share mode)\b/.test(words) ? 'lock rows' : undefined;
}

/** MySQL commits the open transaction before it changes a table's definition, so that could not be rolled back. */
export function refusalInTransaction(tokens: Token[], dialect: Dialect): string | undefined {
  const [first = '', second] = wordsOf(tokens);
  if (dialect !== 'mysql' || MYSQL_TRANSACTIONAL.has(first) || second === 'temporary') return undefined;
  return `MySQL would commit the transaction before ${first.toUpperCase()}. Move this step out of the "transaction".`;
}
