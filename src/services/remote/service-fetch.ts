import type { FetchLike } from '@modelcontextprotocol/client';
import { EnvHttpProxyAgent, type RequestInit as UndiciInit, fetch as undiciFetch } from 'undici';
import type { Allowance } from '../../base/byte-budget.ts';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { withoutMarks } from '../../base/exact-json.ts';
import { limitedBody } from '../../base/limited-body.ts';
import type { Limits } from '../../base/limits.ts';
import { type KeptResult, withExactContent } from '../exact-content.ts';
import { assertRoomFor, notSent, replyLost, replyTooLarge } from '../transport.ts';
import { exactBody } from './exact-body.ts';

const NEVER_CONNECTED = /CONNECT_TIMEOUT|CERT|UNABLE_TO_VERIFY|ERR_SSL_WRONG_VERSION|UND_ERR_PRX/;

/** With `allowance`, the reply is one call's, and is taken from that as it arrives. */
export type ServiceInit = RequestInit & { allowance?: Allowance; kept?: KeptResult };

const shared: { dispatcher?: EnvHttpProxyAgent } = {};

/** A `fetch` whose errors say whether the request left, and whose replies stop at `limits.reply`. */
export function serviceFetch(limits: Limits, { ownSockets = false } = {}): FetchLike {
  const sockets: typeof shared = ownSockets ? {} : shared;
  return async (url, init) => {
    // A stream may rightly be silent for hours, and a call has its own limit, so undici's timers are off.
    sockets.dispatcher ??= new EnvHttpProxyAgent({ headersTimeout: 0, bodyTimeout: 0, proxyTunnel: false });
    const { dispatcher } = sockets;
    const sent = typeof init?.body === 'string' ? { ...init, body: withoutMarks(init.body) } : init;
    const reply = await undiciFetch(url, { ...(sent as UndiciInit), dispatcher }).catch((error) => {
      throw init?.signal?.aborted ? error : failure(error, new URL(url).host);
    });
    const { status, statusText } = reply;
    const headers = new Headers([...reply.headers]);
    const isStream = headers.get('content-type')?.startsWith('text/event-stream') ?? false;
    const { allowance, kept }: ServiceInit = init ?? {};
    let arriving = allowance?.part();
    const forSdk = (text: string): string => {
      if (arriving) arriving.takeParsed(text);
      else assertRoomFor(text, limits);
      if (isStream) {
        // A stream may send progress for hours. Its result is counted again once it is parsed.
        arriving?.end();
        arriving = allowance?.part();
      }
      return (kept?.forSdk ?? withExactContent)(text);
    };
    const arrived = (bytes: number): void => arriving?.take(bytes);
    const body = (reply.body as ReadableStream | null)?.pipeThrough(
      limitedBody(limits.reply, isStream, replyTooLarge, arrived),
    );
    const holdsMessages = reply.ok && (isStream || headers.get('content-type')?.startsWith('application/json'));
    return new Response(holdsMessages ? body?.pipeThrough(exactBody(isStream, forSdk)) : body, {
      status,
      statusText,
      headers,
    });
  };
}

function failure(error: Error, host: string): PatchbayError {
  const cause: NodeJS.ErrnoException | undefined =
    error.cause instanceof AggregateError ? error.cause.errors[0] : error.cause;
  const reason = messageOf(cause ?? error).trim();
  if (!cause?.code) return new PatchbayError('connection_failed', `The request to ${host} failed (${reason}).`);
  if (cause.syscall === 'connect' || cause.syscall === 'getaddrinfo' || NEVER_CONNECTED.test(cause.code))
    return notSent(`Could not connect to ${host} (${reason}). Check the address, and that the service is running.`);
  return replyLost(`The connection to ${host} was lost (${reason}).`);
}
