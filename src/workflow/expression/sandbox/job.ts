import { PatchbayError } from '../../../base/errors.ts';
import { type Limits, raiseLimit } from '../../../base/limits.ts';
import { formatBytes, formatDuration } from '../../../base/quantities.ts';
import { absentError } from '../absent.ts';
import type { Digits } from '../long-numbers.ts';

export interface Job {
  /** The source of a function that takes the values of `data` in order. */
  program: string;
  /** A JSON object. */
  data: string;
  timeMs: number;
}

export interface Failure {
  /** For `absent`, the message is the path that had no value. */
  kind: 'thrown' | 'absent' | 'time' | 'memory' | 'stack' | 'stopped';
  message?: string;
  line?: number;
}

export interface Outcome {
  /** The result, unless it was `undefined`. */
  json?: string;
  digits?: Digits;
  failure?: Failure;
}

/** `place` names the expression or the code, for the middle of a sentence. */
export function failureError(
  failure: Failure,
  of: 'expression' | 'code',
  place: string,
  limits: Limits,
): PatchbayError {
  const code = of === 'code' ? 'code_error' : 'expression_error';
  const subject = place.charAt(0).toUpperCase() + place.slice(1);
  const message = failure.message ?? '';
  switch (failure.kind) {
    case 'absent':
      return absentError(message, place);
    case 'time':
      return new PatchbayError(
        'timeout',
        `${subject} ran for more than ${formatDuration(limits[of])}. ${raiseLimit(of)}`,
      );
    case 'memory': {
      const cause = `${subject} needed more than ${formatBytes(limits.sandboxMemory)} of memory.`;
      return new PatchbayError('limit_exceeded', `${cause} ${raiseLimit('sandboxMemory')}`);
    }
    case 'stack':
      return new PatchbayError(code, `${subject} overflowed the stack. Check that its recursion ends, or use a loop.`);
    default:
      return new PatchbayError(code, `${subject} failed: ${message}${/[.?!。]$/.test(message) ? '' : '.'}`);
  }
}
