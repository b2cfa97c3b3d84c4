import type { ErrorCode, PatchbayError } from './errors.ts';

/** What one step has changed outside, over all of its passes. */
export interface Write {
  step: string;
  /** The `<server>/<tool>` that the step is in, if that was called by another. */
  tool?: string;
  /** Such as `POST /orders`. */
  what?: string;
  /** The connection whose transaction, if the step is in one, would undo it. */
  database?: string;
  made: number;
  /** How many were sent with no word of how they ended. */
  unknown: number;
}

const MOST_DESCRIBED = 20;
const LONGEST_DESCRIPTION = 200;
/** Each of these is an answer from the other side, or came before anything was sent. */
const REFUSALS = new Set<ErrorCode>([
  'sql_error',
  'upstream_error',
  'failed',
  'declined',
  'unauthorized',
  'forbidden',
  'not_connected',
  'not_found',
  'invalid_arguments',
  'invalid_definition',
  'expression_error',
  'missing_env',
  'blocked_address',
]);

export const mayHaveWritten = ({ code, retry }: PatchbayError): boolean =>
  retry ? retry === 'transient' : !REFUSALS.has(code);

/** Past the first few, a step's writes are only counted, so that a loop of any length has a short list. */
export function withWrites(list: Write[] = [], added: readonly Write[]): Write[] {
  const indexOf = ({ step, tool, what }: Write): number =>
    list.findIndex((known) => known.step === step && known.tool === tool && known.what === what);
  for (const given of added) {
    const write = list.length < MOST_DESCRIBED || indexOf(given) >= 0 ? given : { ...given, what: undefined };
    const at = indexOf(write);
    const known = list[at];
    if (known) list[at] = { ...known, made: known.made + write.made, unknown: known.unknown + write.unknown };
    else list.push(write);
  }
  return list;
}

/** The sentences that keep a caller from repeating a failed call's writes. Empty if it made none. */
export function describeWrites(writes: readonly Write[] = []): string {
  const listOf = (count: 'made' | 'unknown'): string =>
    writes
      .filter((write) => write[count] > 0)
      .map(({ step, tool, what, [count]: times }) => {
        const place = `step "${step}"${tool ? ` of ${tool}` : ''}`;
        return `${place}${what ? ` (${what.slice(0, LONGEST_DESCRIPTION)})` : ''}${times > 1 ? ` ${times} times` : ''}`;
      })
      .join(', ');
  const [made, unknown] = [listOf('made'), listOf('unknown')];
  return [
    made && `These writes were already made, and calling again would repeat them: ${made}.`,
    unknown && `These writes may have been made, so check before calling again: ${unknown}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
