import { PatchbayError, toPatchbayError } from '../base/errors.ts';
import { withNumbersAsText } from '../base/exact-json.ts';
import { JsonPieces } from '../base/json-pieces.ts';
import { lazilyParsed } from '../base/json-text.ts';
import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import type { Mask } from '../base/secrets.ts';
import { describeWrites } from '../base/writes.ts';
import type { Run } from './run.ts';

/** How one kind of operation shows its ending to the caller. */
export interface Presenter<Result> {
  failure(error: PatchbayError, run: Run): Result;
  /** The failure that a result stands for, if it is one. */
  failureIn?(result: Result): PatchbayError | undefined;
  /** Chooses how a result with long numbers is shown. By default they are text. */
  withEveryDigit?(exact: Result, asText: Result, run: Run): Result;
  shorten?(result: Result, json: JsonPieces, run: Run): Result;
}

export interface Ending<Result> {
  /** What the caller gets. */
  shown: Result;
  /** The result as the record has it, which is never shortened. */
  recorded: Result;
  json: JsonPieces;
  error: PatchbayError | undefined;
}

/** All that a caller gets passes through here. A calling step gets real values, since it may pass them on. */
export function endingOf<Result>(given: Result, run: Run, presenter: Presenter<Result>): Ending<Result> {
  const written = new JsonPieces(given);
  if (run.call.parent) return { shown: given, recorded: given, json: written, error: presenter.failureIn?.(given) };
  lazilyParsed(given, run.allowance);
  const plain = written.mayHoldLongNumbers ? withNumbersAsText(given).value : given;
  const exact = plain === given ? given : (presenter.withEveryDigit?.(given, plain, run) ?? plain);
  const recorded = maskedResult(exact, written, run.mask);
  const json = recorded === given ? written : new JsonPieces(recorded);
  // Parsing may be refused for lack of memory, which must happen before the record says that the call succeeded.
  if (!run.call.keepsText) void (recorded as PlainObject | null)?.structuredContent;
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

/** The protocol's own words, which a secret that is an ordinary word must not change, and the bytes of media. */
const UNMASKED = new Set(['type', 'role', 'mimeType', 'data']);
const FREE_FORM = new Set(['structuredContent', '_meta']);

/** A tool's result, a resource or a prompt with its secrets masked. The very same value if it has none. */
export function maskedResult<Result>(result: Result, json: JsonPieces, mask: Mask): Result {
  return json.some((text) => mask.mayFind(text)) || holdsBlob(result) ? (maskInside(result, mask) as Result) : result;
}

function holdsBlob(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  for (const key in value)
    if (key === 'blob' || (!FREE_FORM.has(key) && holdsBlob((value as PlainObject)[key]))) return true;
  return false;
}

function maskInside(value: unknown, mask: Mask): unknown {
  if (Array.isArray(value)) return value.map((item) => maskInside(item, mask));
  if (!isPlainObject(value)) return typeof value === 'string' ? mask.text(value) : value;
  const masked = (key: string, inner: unknown): unknown => {
    if (FREE_FORM.has(key)) return mask.value(inner);
    if (typeof inner !== 'string') return maskInside(inner, mask);
    if (key === 'blob') return maskInBytes(inner, mask);
    return UNMASKED.has(key) ? inner : mask.text(inner);
  };
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, masked(key, inner)]));
}

function maskInBytes(base64: string, mask: Mask): string {
  const text = Buffer.from(base64, 'base64').toString('latin1');
  return mask.mayFind(text) ? Buffer.from(mask.text(text), 'latin1').toString('base64') : base64;
}
