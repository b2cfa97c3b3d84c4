import { type ErrorOptions, PatchbayError, toPatchbayError } from '../../../base/errors.ts';
import { raiseLimit } from '../../../base/limits.ts';
import { formatBytes, formatDuration } from '../../../base/quantities.ts';
import { LONGEST_WAIT_MS } from '../../../base/semaphore.ts';
import { ALLOW_WRITES } from './refusals.ts';

/** What the database's own error code means for the step. `busy` may clear up; so may `locked`, which did nothing. */
export type Verdict = 'busy' | 'locked' | 'read-only' | 'several statements' | undefined;

const RETRY: Partial<Record<string, ErrorOptions['retry']>> = { busy: 'transient', locked: 'unsent' };

export function refusedBy(
  name: string,
  message: string,
  code: string,
  verdict: Verdict,
  write: boolean,
): PatchbayError {
  let remedy = '';
  if (verdict === 'read-only' && !write) remedy = ` The step is read-only. ${ALLOW_WRITES}`;
  if (verdict === 'several statements')
    remedy = ' Give each statement a step of its own, inside a "transaction" if need be.';
  return new PatchbayError(
    'sql_error',
    `The database "${name}" refused the query: ${message.replace(/\.$/, '')}.${remedy}`,
    {
      retry: verdict && RETRY[verdict],
      details: { code },
    },
  );
}

const MAY_HAVE_WRITTEN = ' Outside a transaction, its changes may have been made all the same.';

export function tooManyRows(maxBytes: number, write: boolean): PatchbayError {
  const warning = write ? MAY_HAVE_WRITTEN : '';
  const message = `The query's rows are larger than ${formatBytes(maxBytes)}.${warning} Select fewer rows or columns.`;
  return new PatchbayError('limit_exceeded', `${message} ${raiseLimit('reply')}`);
}

/** The refusal of the budget for bytes in flight, which must not invite the caller to repeat a write. */
export function noRoomForRows(refusal: unknown, write: boolean): PatchbayError {
  const error = toPatchbayError(refusal);
  if (!write) return error;
  const cause = "Patchbay has no memory to spare for the query's rows.";
  return new PatchbayError(error.code, `${cause}${MAY_HAVE_WRITTEN} Check before you try again.`);
}

/** `mayHaveCommitted` is for a write outside a transaction, or a commit. */
export function connectionLost(name: string, reason: string, mayHaveCommitted: boolean): PatchbayError {
  const message = `The connection to the database "${name}" was lost (${reason})`;
  if (!mayHaveCommitted)
    return new PatchbayError('connection_failed', `${message}. Try again.`, { retry: 'transient' });
  const remedy = 'Check whether the change was made before you try again.';
  return new PatchbayError('outcome_unknown', `${message} during a write, so its outcome is unknown. ${remedy}`, {
    retry: 'transient',
  });
}

export function busyTooLong(name: string, remedy: string): PatchbayError {
  const message = `The database "${name}" was busy with other steps for ${formatDuration(LONGEST_WAIT_MS)}.`;
  return new PatchbayError('overloaded', `${message} ${remedy}`);
}

export function connectionClosed(name: string): PatchbayError {
  return new PatchbayError(
    'connection_failed',
    `The connection to the database "${name}" has been closed. Call again.`,
  );
}
