import type { Dialect } from './dialect.ts';
import { type Token, wordsOf } from './tokens.ts';

export const ALLOW_WRITES = 'If it is meant to change the database, add "write: true" to the step.';

export const READS = new Set(['select', 'with', 'values', 'table', 'show', 'explain', 'describe', 'desc']);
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

export const readCannot = (action: string): string => `The step is read-only, so it cannot ${action}. ${ALLOW_WRITES}`;

/**
 * Why a statement may not run. The database itself stops a read from changing data; this covers what its read-only
 * mode lets through, such as switching that mode off, attaching a file or writing one.
 */
export function refusalOf(tokens: Token[], dialect: Dialect, write: boolean): string | undefined {
  const [first = '', second] = wordsOf(tokens);
  if (TRANSACTION_CONTROL.has(first) || (first === 'prepare' && second === 'transaction')) {
    return `A query cannot ${first.toUpperCase()} a transaction itself. Put the steps inside a "transaction" step.`;
  }
  if (write) return undefined;
  return dialect.refusalOfRead?.(tokens) ?? (READS.has(first) ? undefined : readCannot(`run ${first.toUpperCase()}`));
}
