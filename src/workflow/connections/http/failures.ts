import { STATUS_CODES } from 'node:http';
import { messageOf, PatchbayError } from '../../../base/errors.ts';
import { raiseLimit } from '../../../base/limits.ts';
import { envFileName } from '../../../base/paths.ts';
import { formatBytes } from '../../../base/quantities.ts';
import type { HttpReply, SendOptions } from './http-client.ts';
import { headerOf, readBody } from './reply-body.ts';

const PASSING_STATUSES = new Set([408, 425, 500, 502, 503, 504, 520, 521, 522, 523, 524, 529]);
const CERTIFICATE_FAULT = /CERT|UNABLE_TO_VERIFY|UND_ERR_PRX_TLS/;
const EXCERPT_LENGTH = 500;
const LARGEST_KEPT_BODY = 64 * 1024;

export function replyTooLarge({ label, mostBytes }: SendOptions): PatchbayError {
  const message = `The reply to ${label} is larger than ${formatBytes(mostBytes)}. ${raiseLimit('reply')}`;
  return new PatchbayError('limit_exceeded', message);
}

/** `sent` is false only while no byte of the request can have left. */
export function networkFailure(cause: unknown, sent: boolean, { label, writes }: SendOptions): PatchbayError {
  if (cause instanceof PatchbayError) return cause;
  const code = String((cause as NodeJS.ErrnoException).code);
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause).trim();
  if (code === 'UND_ERR_INVALID_ARG' || code === 'UND_ERR_NOT_SUPPORTED') {
    return new PatchbayError('connection_failed', `${label} was refused: ${reason}.`, { cause });
  }
  if (sent && writes) {
    const lost = `${label} was sent, but the connection was lost before the whole reply came (${reason}).`;
    const message = `${lost} The outcome is unknown: check whether it took effect before trying again.`;
    return new PatchbayError('outcome_unknown', message, { retry: 'transient', cause });
  }
  if (sent) {
    const message = `The connection was lost before the whole reply to ${label} came (${reason}).`;
    return new PatchbayError('connection_failed', message, { retry: 'transient', cause });
  }
  if (CERTIFICATE_FAULT.test(code)) {
    const remedy = 'If a private authority issued it, set "ca" on the connection.';
    const message = `${label} was not sent: the server's certificate is not trusted (${reason}). ${remedy}`;
    return new PatchbayError('connection_failed', message, { cause });
  }
  const message = `${label} could not connect (${reason}). Check the address, and that the service is running.`;
  return new PatchbayError('connection_failed', message, { retry: 'unsent', cause });
}

export function unexpectedStatus(reply: HttpReply, label: string, lacksCredential = false): PatchbayError {
  const { status } = reply;
  const text = readOrNothing(reply, 'text');
  const start = typeof text === 'string' ? excerpt(text) : '';
  const body = reply.bytes.length > LARGEST_KEPT_BODY ? start : (readOrNothing(reply, undefined) ?? text ?? null);
  const hint =
    lacksCredential && (status === 401 || status === 403)
      ? ` A credential of the connection is empty: set it in ${envFileName()}.`
      : '';
  const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
  return new PatchbayError('upstream_error', `${label} answered ${answer}${start ? `: ${start}` : '.'}${hint}`, {
    retry: retryFor(reply),
    retryAfterMs: retryAfterMs(headerOf(reply, 'retry-after')),
    details: { status, body },
  });
}

/** A caller that took this failure for a refusal would make the write again. */
export function afterAcceptedWrite(
  error: PatchbayError,
  status: number,
  { label, writes }: SendOptions,
): PatchbayError {
  if (!writes || status < 200 || status >= 300) return error;
  const message = `${label} took effect (${status}), so do not repeat it. Only its reply was lost: ${error.message}`;
  return new PatchbayError(error.code, message, { details: { status }, cause: error });
}

/** For a failure after the upstream has answered an earlier request of the same step, and so may have acted. */
export function afterEarlierRequest(error: unknown): unknown {
  if (!(error instanceof PatchbayError) || error.retry !== 'unsent') return error;
  const { code, message, retryAfterMs, details, cause } = error;
  return new PatchbayError(code, message, { retry: 'transient', retryAfterMs, details, cause });
}

function retryFor({ status, redirected }: HttpReply): PatchbayError['retry'] {
  if (status === 429) return redirected ? 'transient' : 'unsent';
  return PASSING_STATUSES.has(status) ? 'transient' : undefined;
}

export function retryAfterMs(header: string | undefined): number | undefined {
  if (!header) return undefined;
  const milliseconds = /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return Number.isNaN(milliseconds) ? undefined : Math.max(0, milliseconds);
}

/** An error page that cannot be read must not hide the status. */
function readOrNothing(reply: HttpReply, as: 'text' | undefined): unknown {
  try {
    return readBody({ ...reply, bytes: reply.bytes.subarray(0, LARGEST_KEPT_BODY) }, as, '');
  } catch {
    return undefined;
  }
}

/** The cut never falls inside a token: half of an echoed secret would escape masking. */
function excerpt(text: string): string {
  const line = text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
  return line.length <= EXCERPT_LENGTH ? line : `${line.slice(0, EXCERPT_LENGTH).replace(/[\w.~+/=%-]+$/, '')}…`;
}
