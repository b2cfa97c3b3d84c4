import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import { withNumbersAsText, writeJson } from '../base/exact-json.ts';
import { describeWrites } from '../workflow/engine/writes.ts';
import { maskedResult } from './masked-result.ts';
import type { Run } from './run.ts';

/** How one kind of operation shows its ending to the caller. */
export interface Presenter<Result> {
  failure(error: PatchbayError, run: Run): Result;
  /** The failure that a result stands for, if it is one. */
  failureIn?(result: Result): PatchbayError | undefined;
  /** Chooses how a result with long numbers is shown. By default they are text. */
  withEveryDigit?(exact: Result, asText: Result, run: Run): Result;
  shorten?(result: Result, json: string, run: Run): Result;
}

export interface Ending<Result> {
  /** What the caller gets. */
  shown: Result;
  /** The result as the record has it, which is never shortened. */
  recorded: Result;
  json: string;
  error: PatchbayError | undefined;
}

/** All that a caller gets passes through here. A calling step gets real values, since it may pass them on. */
export function endingOf<Result>(given: Result, run: Run, presenter: Presenter<Result>): Ending<Result> {
  if (run.call.parent)
    return { shown: given, recorded: given, json: writeJson(given), error: presenter.failureIn?.(given) };
  const plain = withNumbersAsText(given);
  const exact = plain.value === given ? given : (presenter.withEveryDigit?.(given, plain.value, run) ?? plain.value);
  const recorded = maskedResult(exact, plain.json, run.mask);
  const json = recorded === plain.value ? plain.json : writeJson(recorded);
  return {
    shown: presenter.shorten?.(recorded, json, run) ?? recorded,
    recorded,
    json,
    error: presenter.failureIn?.(recorded),
  };
}

/** The error gains the step's name and, for the caller, the writes that were made before it. */
export function failedEnding<Result>(thrown: unknown, run: Run, presenter: Presenter<Result>): Ending<Result> {
  const cause = run.cancellation.reason ?? toPatchbayError(thrown);
  const named = cause.step && cause.code !== 'failed' && cause.code !== 'declined' && run.server?.definition;
  let message = (named ? `Step "${cause.step}" failed: ` : '') + cause.message;
  let { details } = cause;
  if (!run.call.parent) {
    // Such an error already says this of its own write.
    const writes = run.writes?.filter(
      ({ step, made }) => made > 0 || cause.code !== 'outcome_unknown' || step !== cause.step,
    );
    if (writes?.length) {
      const warning = describeWrites(writes);
      // The end of a long message may be cut off.
      message = message.length > 1000 ? `${warning}\n${message}` : `${message}\n${warning}`;
      details = { ...details, writes };
    }
    message = run.mask.text(message);
    details &&= run.masked(details);
  }
  const error = new PatchbayError(cause.code, message, { ...cause, details });
  error.step = cause.step;
  return { ...endingOf(presenter.failure(error, run), run, presenter), error };
}
