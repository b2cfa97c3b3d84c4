import {
  type FetchLike,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Allowance } from '../../base/byte-budget.ts';
import { PatchbayError } from '../../base/errors.ts';
import { unexpectedStatus } from '../../workflow/connections/http/failures.ts';
import type { KeptResult } from '../exact-content.ts';
import { refusal, type ServiceTransport } from '../transport.ts';
import type { ServiceInit } from './service-fetch.ts';

const GOODBYE_MS = 500;
/** Errors about the request itself, as against the session: the modern revision sends these with 400 and 404. */
const ABOUT_THE_REQUEST = new Set([-32700, -32601, -32602, -32020, -32021]);
const KEEP_LISTENING = {
  initialReconnectionDelay: 1000,
  maxReconnectionDelay: 30_000,
  reconnectionDelayGrowFactor: 2,
  maxRetries: Number.POSITIVE_INFINITY,
};

/** Streamable HTTP. Each request has a transport of its own, which shows whose a question is and when a reply has been cut off. */
export class HttpTransport extends StreamableHTTPClientTransport implements ServiceTransport {
  readonly kind = 'http';
  readonly #url: URL;
  readonly #fetch: FetchLike;

  constructor(url: URL, fetch: FetchLike) {
    super(url, { fetch, reconnectionOptions: KEEP_LISTENING });
    this.#url = url;
    this.#fetch = explainingStatus(fetch);
  }

  forRequest(allowance: Allowance | undefined, kept: KeptResult): Transport {
    const { sessionId, protocolVersion } = this;
    const fetch: FetchLike = (url, init) => this.#fetch(url, { ...init, allowance, kept } as ServiceInit);
    return new StreamableHTTPClientTransport(this.#url, { fetch, sessionId, protocolVersion });
  }

  override async close(): Promise<void> {
    const patience = new Promise((resolve) => setTimeout(resolve, GOODBYE_MS).unref());
    await Promise.race([this.terminateSession().catch(() => {}), patience]);
    await super.close();
  }
}

/** The transport of 2024-11-05. */
export class SseTransport extends SSEClientTransport implements ServiceTransport {
  readonly kind = 'sse';
  ending: string | undefined;

  constructor(url: URL, fetch: FetchLike) {
    super(url, { fetch: explainingStatus(fetch) });
    // Left alone, the stream would open again as a new session that was never initialised.
    this.onerror = (error) => {
      if (!(error instanceof SseError)) return;
      this.ending = `Its event stream ended (${error.event.message ?? 'closed by the service'}).`;
      queueMicrotask(() => this.close());
    };
  }
}

function explainingStatus(fetch: FetchLike): FetchLike {
  return async (url, init) => {
    const response = await fetch(url, init);
    if (response.status < 400 || init?.method !== 'POST') return response;
    const { status } = response;
    const bytes = Buffer.from(await response.arrayBuffer());
    const headers = Object.fromEntries(response.headers);
    const { origin, pathname } = new URL(url);
    const request = { method: 'POST', origin, target: pathname, headers: {}, body: undefined };
    const error = unexpectedStatus({ status, headers, bytes, request, redirected: false }, 'The service');
    if (status !== 400 && status !== 404) throw error;
    const rpcError = Object(error.details?.body).error;
    if (ABOUT_THE_REQUEST.has(rpcError?.code)) throw refusal(rpcError);
    throw new PatchbayError('upstream_error', error.message, { details: { status, forgotten: true } });
  };
}
