import { PatchbayError } from '../../../base/errors.ts';
import { extended } from '../../../base/extended.ts';
import { afterEarlierRequest } from './failures.ts';
import { DEFAULT_HEADERS } from './headers.ts';
import type { HeaderMap, HttpReply, HttpRequest, HttpSender, SendOptions } from './http-client.ts';
import type { Network } from './network.ts';
import { isPrivateOrigin } from './private-address.ts';
import { addressIn } from './reply-body.ts';
import type { Tls } from './tls-settings.ts';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MOST_REDIRECTS = 10;
/** Any other header might be a credential. */
const HEADERS_FOR_ANY_ORIGIN = /^(accept(-encoding|-language)?|content-type|range|user-agent)$/;

/** What a connection adds to requests for its own origin. */
export interface Credentials {
  addTo(request: HttpRequest): HttpRequest;
  /** A link that the upstream wrote may repeat the connection's query parameters. */
  removeFrom(target: string): string;
}

/** A client certificate is a credential too, so redirects to other origins use sockets without one. */
interface Networks {
  home: Network;
  away: Network;
}

/** Sends requests and follows their redirects. */
export class Transport implements HttpSender {
  readonly #tls: Tls;
  #home: Network | undefined;
  #away: Network | undefined;

  constructor(tls: Tls = {}) {
    this.#tls = tls;
  }

  async send(request: HttpRequest, options: SendOptions, credentials?: Credentials): Promise<HttpReply> {
    const home = this.#home ?? (await this.#loadHome());
    const wire = credentials?.addTo(request) ?? withDefaults(request);
    const reply = await (options.privateAddresses === 'refuse'
      ? home.exchangeIfPublic(request, wire, options)
      : home.exchange(request, wire, options));
    if (!isRedirect(reply, options)) return reply;
    this.#away ??= home.withoutCertificate();
    return follow(reply, { home, away: this.#away }, options, credentials).catch((error: unknown) => {
      throw afterEarlierRequest(error);
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.#home?.close(), this.#away?.close()]);
  }

  async #loadHome(): Promise<Network> {
    const { Network } = await import('./network.ts');
    this.#home ??= new Network(this.#tls);
    return this.#home;
  }
}

function withDefaults(request: HttpRequest): HttpRequest {
  return { ...request, headers: extended(DEFAULT_HEADERS, request.headers) };
}

function isRedirect(reply: HttpReply, options: SendOptions): boolean {
  return REDIRECTS.has(reply.status) && !!reply.headers.location && !options.isExpected(reply.status);
}

async function follow(
  first: HttpReply,
  networks: Networks,
  options: SendOptions,
  credentials: Credentials | undefined,
) {
  const home = first.request.origin;
  let reply = first;
  let leftHome = false;
  let guarded = options.privateAddresses === 'refuse';
  for (let hop = 0; hop < MOST_REDIRECTS; hop++) {
    const request = redirected(reply, options.label, credentials);
    if (!leftHome && request.origin !== home) {
      leftHome = true;
      guarded ||= options.privateAddresses === 'stay' && !(await options.cancellation.race(isPrivateOrigin(home)));
    }
    const network = leftHome ? networks.away : networks.home;
    const wire = (!leftHome && credentials?.addTo(request)) || withDefaults(request);
    reply = await (guarded
      ? network.exchangeIfPublic(request, wire, options)
      : network.exchange(request, wire, options));
    if (!isRedirect(reply, options)) return { ...reply, redirected: true };
  }
  const message = `${options.label} was redirected more than ${MOST_REDIRECTS} times. Use the final address.`;
  throw new PatchbayError('upstream_error', message);
}

function redirected(reply: HttpReply, label: string, credentials: Credentials | undefined): HttpRequest {
  const { request, status } = reply;
  const url = URL.parse(addressIn(reply, 'location') ?? '', request.origin + request.target);
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new PatchbayError('upstream_error', `${label} was redirected to something that is not an HTTP address.`);
  }
  // After a 301 the write has not been made, so a GET in its place would report a success for nothing.
  const becomesGet = status === 303 ? request.method !== 'HEAD' : status === 302 && request.method === 'POST';
  const headers: HeaderMap = {};
  for (const [name, value] of Object.entries(request.headers)) {
    const mayTravel = url.origin === request.origin || HEADERS_FOR_ANY_ORIGIN.test(name);
    if (mayTravel && !(becomesGet && name.startsWith('content-'))) headers[name] = value;
  }
  const target = url.pathname + url.search;
  return {
    method: becomesGet ? 'GET' : request.method,
    origin: url.origin,
    target: credentials?.removeFrom(target) ?? target,
    headers,
    body: becomesGet ? undefined : request.body,
  };
}
