import { isIP } from 'node:net';
import { rootCertificates } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { Agent, Client, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import { messageOf, PatchbayError } from '../../../base/errors.ts';
import { exchange } from './exchange.ts';
import type { HttpReply, HttpRequest, SendOptions } from './http-client.ts';
import { blockedAddress, hostOf, isPrivateAddress, isPrivateHost, lookupPublicOnly } from './private-address.ts';
import type { Tls } from './tls-settings.ts';

type SocketOptions = { lookup?: typeof lookupPublicOnly };

/** undici reads a socket's address for every request, which is quicker if a thousand callers' sockets name the same one. */
const addresses = new LRUCache<string, URL>({ max: 100, memoMethod: (origin) => new URL(origin) });

/** As in curl, a proxy may be written without its scheme. */
function proxyIn(variable: string): string {
  const address = process.env[variable.toLowerCase()] || process.env[variable] || '';
  return address && !address.includes('://') ? `http://${address}` : address;
}

/** Kept sockets, direct or through the environment's proxy. This module loads undici, so it loads on first use. */
export class Network {
  readonly #tls: Omit<Tls, 'ca'> & { ca: string[] | undefined };
  readonly #proxies = { httpProxy: proxyIn('HTTP_PROXY'), httpsProxy: proxyIn('HTTPS_PROXY') };
  readonly #proxied = !!(this.#proxies.httpProxy || this.#proxies.httpsProxy);
  /** The first socket, which stands outside the pool. Most callers with sockets of their own never need another. */
  #first: Client | undefined;
  #firstOrigin = '';
  #anywhere: Dispatcher | undefined;
  /** Apart from the others, so that a guarded request never reuses a socket that was opened unchecked. */
  #publicOnly: Dispatcher | undefined;

  constructor({ ca, ...certificate }: Tls) {
    this.#tls = { ...certificate, ca: ca === undefined ? undefined : [...rootCertificates, ca] };
  }

  /** Other sockets, which trust the same authorities and show no client certificate. */
  withoutCertificate(): Network {
    return new Network({ ca: this.#tls.ca?.at(-1) });
  }

  exchange(request: HttpRequest, wire: HttpRequest, options: SendOptions): Promise<HttpReply> {
    return exchange(this.#freeFor(wire.origin), request, wire, options);
  }

  async exchangeIfPublic(request: HttpRequest, wire: HttpRequest, options: SendOptions): Promise<HttpReply> {
    const host = hostOf(wire.origin);
    // Sockets look up neither a literal address nor a name that they hand to a proxy.
    if (isIP(host) ? isPrivateAddress(host) : this.#proxied && (await this.#isPrivateName(host, options))) {
      throw blockedAddress(host);
    }
    this.#publicOnly ??= this.#dispatcher({ lookup: lookupPublicOnly });
    return exchange(this.#publicOnly, request, wire, options);
  }

  /** Requests in flight finish first. */
  async close(): Promise<void> {
    const open = [this.#first, this.#anywhere, this.#publicOnly];
    this.#first = undefined;
    this.#anywhere = undefined;
    this.#publicOnly = undefined;
    await Promise.all(open.map((dispatcher) => dispatcher?.close()));
  }

  #freeFor(origin: string): Dispatcher {
    if (!this.#first && !this.#proxied) {
      this.#first = new Client(addresses.memo(origin), this.#optionsFor({}));
      this.#firstOrigin = origin;
    }
    if (origin === this.#firstOrigin && this.#first?.stats.size === 0) return this.#first;
    this.#anywhere ??= this.#dispatcher({});
    return this.#anywhere;
  }

  #isPrivateName(host: string, { cancellation }: SendOptions): Promise<boolean> {
    const checked = isPrivateHost(host).catch((cause: unknown) => {
      const fault = `${host} cannot be looked up here (${messageOf(cause)}), so it is not known to be public.`;
      const remedy = 'To leave that to the proxy, add "allowPrivate: true" to the step.';
      throw new PatchbayError('blocked_address', `${fault} ${remedy}`, { cause });
    });
    return cancellation.race(checked);
  }

  /** The step's timeout and the call's limit bound the wait, so undici's own timers are off. */
  #optionsFor(socket: SocketOptions) {
    return { headersTimeout: 0, bodyTimeout: 0, connect: { ...socket, ...this.#tls } };
  }

  #dispatcher(socket: SocketOptions): Dispatcher {
    const options = this.#optionsFor(socket);
    if (!this.#proxied) return new Agent(options);
    try {
      return new EnvHttpProxyAgent({
        ...options,
        ...this.#proxies,
        proxyTunnel: false,
        proxyTls: { ca: this.#tls.ca },
      });
    } catch (cause) {
      const message = 'HTTPS_PROXY or HTTP_PROXY is not a proxy address. Write it like http://proxy.example:3128.';
      throw new PatchbayError('connection_failed', message, { cause });
    }
  }
}
