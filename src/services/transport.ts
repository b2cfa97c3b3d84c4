import type { Transport } from '@modelcontextprotocol/client';
import { Allowance } from '../base/byte-budget.ts';
import { PatchbayError } from '../base/errors.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import { formatBytes } from '../base/quantities.ts';
import type { KeptResult } from './exact-content.ts';

/** A transport to a service. Its `send` rejects with an error whose `retry` says whether the message can have left. */
export interface ServiceTransport extends Transport {
  readonly kind: 'stdio' | 'http' | 'sse';
  readonly pid?: number | null;
  /** Why it closed, if it did so by itself. */
  readonly ending?: string;
  /** A transport for one request, on which only the messages about that request arrive. */
  forRequest?(allowance: Allowance | undefined, kept: KeptResult): Transport;
  /** The reply to this request came, but could not be read. */
  onunreadable?: (id: number, error: PatchbayError) => void;
}

export const notSent = (message: string): PatchbayError =>
  new PatchbayError('service_unavailable', message, { retry: 'unsent' });

/** The service may have acted on the request. */
export const replyLost = (message: string): PatchbayError =>
  new PatchbayError('connection_failed', message, { retry: 'transient' });

export const replyTooLarge = (mostBytes: number): PatchbayError =>
  new PatchbayError(
    'limit_exceeded',
    `The service's reply is larger than ${formatBytes(mostBytes)}. ${raiseLimit('reply')}`,
  );

const SMALL_MESSAGE = 65_536;

/** On a connection that all calls share, whose a message is shows only once it is parsed. Throws if it cannot be. */
export function assertRoomFor(text: string, limits: Limits): void {
  if (text.length <= SMALL_MESSAGE) return;
  const allowance = Allowance.open(limits, 'services');
  try {
    allowance.take(text.length);
    allowance.takeParsed(text);
  } finally {
    allowance.release();
  }
}

/** The error object of a JSON-RPC reply. The service is there, and has refused or failed the request. */
export function refusal(error: unknown): PatchbayError {
  const { code, message, data } = Object(error);
  return new PatchbayError('upstream_error', String(message ?? 'The service gave an error with no message.'), {
    details: { rpcCode: code, data },
  });
}

export function rpcCodeOf(error: unknown): unknown {
  return error instanceof PatchbayError ? error.details?.rpcCode : undefined;
}

/** The service no longer knows this connection, and did nothing with the request. */
export function isForgotten(error: PatchbayError): boolean {
  return error.details?.forgotten === true;
}
