import { APICallError } from '@ai-sdk/provider';
import { messageOf, PatchbayError } from '../base/errors.ts';
import { isPlainObject } from '../base/exact-json.ts';
import { envFileName } from '../base/paths.ts';
import { retryAfterMs } from '../workflow/connections/http/failures.ts';
import type { Model } from './model.ts';

const LONGEST_QUOTE = 500;

/** Says what went wrong with a request to the model, and whether its provider advises trying again. */
export function modelFailure(thrown: unknown, model: Model): PatchbayError {
  // The packages wrap an error that is thrown while they read a body.
  for (let error = thrown; error instanceof Error; error = error.cause)
    if (error instanceof PatchbayError) return error;
  const { label } = model.provider;
  // An error event in a stream arrives as plain data.
  const message = isPlainObject(thrown) && !(thrown instanceof Error) ? JSON.stringify(thrown) : messageOf(thrown);
  const refusal = APICallError.isInstance(thrown) ? thrown : undefined;
  // Of JSON in a shape that the package does not know, such as Gemini's list, it gives only the status line.
  const unread = refusal?.data === undefined && /^\s*[[{]/.test(refusal?.responseBody ?? '');
  const said = (unread && refusal?.responseBody?.replace(/\s+/g, ' ')) || message;
  const quote = model.secrets.mask(said).slice(0, LONGEST_QUOTE).replace(/\.$/, '');
  const status = refusal?.statusCode;
  if (refusal && status === undefined) {
    const away = `${label} could not be reached (${quote}). Check the network and the model's address.`;
    return new PatchbayError('model_error', away, { retry: 'transient' });
  }
  if (!refusal || status === undefined || status < 300) {
    return new PatchbayError('model_error', `${label} broke off its reply (${quote}). Try again.`, {
      retry: 'transient',
    });
  }
  // OpenAI reports an empty account as 429, which no pause will cure.
  const unpaid = status === 402 || !!refusal.responseBody?.includes('insufficient_quota');
  const remedy = unpaid ? "Add credit to the provider's account." : remedyFor(status, model);
  return new PatchbayError('model_error', `${label} answered ${status}: ${quote}. ${remedy}`, {
    retry: refusal.isRetryable && !unpaid ? 'transient' : undefined,
    retryAfterMs: retryAfterMs(refusal.responseHeaders?.['retry-after']),
    details: { status, said: quote },
  });
}

function remedyFor(status: number, { keyVariable }: Model): string {
  if (status === 401 || status === 403) {
    return keyVariable
      ? `Check ${keyVariable} in ${envFileName()}.`
      : 'Name the key with model.keyVariable in patchbay.yaml.';
  }
  if (status < 400) return "Redirects are not followed: give the model's final address.";
  if (status === 404) return "Check the model's name and address.";
  if (status === 408 || status === 429 || status >= 500) return 'Try again later.';
  return 'Check "model" in patchbay.yaml; if the conversation is too long, start a new one.';
}
