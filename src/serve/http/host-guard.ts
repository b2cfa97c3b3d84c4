import type { IncomingMessage } from 'node:http';
import { isIP } from 'node:net';
import { PatchbayError } from '../../base/errors.ts';

/** The addresses at which Patchbay is meant to be reached. They are read at each request, since they can change. */
interface Site {
  readonly baseUrl: string;
  readonly settings: { allowedHosts: readonly string[]; allowedOrigins: readonly string[] };
}

const LOOPBACK_NAMES = new Set(['localhost', '127.0.0.1', '[::1]']);

const hostnameOf = (host: string): string => host.replace(/:\d*$/, '').toLowerCase();

const isLoopback = (address: string): boolean => /^(localhost|127\.[\d.]+|::1)$/.test(address);

/** Keeps web pages from reaching Patchbay through a visitor's browser, directly or by rebinding a DNS name. */
export class HostGuard {
  readonly #site: Site;
  readonly #listeningOn: string | undefined;

  constructor(site: Site, listeningOn: string | undefined) {
    this.#site = site;
    this.#listeningOn = listeningOn;
  }

  /** Why the request is refused, if it is. */
  refusal({ headers: { host = '', origin } }: IncomingMessage): PatchbayError | undefined {
    if (!this.#knowsHost(hostnameOf(host))) {
      const remedy = 'Set PATCHBAY_PUBLIC_URL, or add the name to "allowedHosts" in patchbay.yaml.';
      return new PatchbayError('forbidden', `Requests for the host "${host}" are refused. ${remedy}`);
    }
    if (origin === undefined || this.#knowsOrigin(origin, host)) return undefined;
    return new PatchbayError(
      'forbidden',
      `Requests from pages on ${origin} are refused. Add it to "allowedOrigins" in patchbay.yaml.`,
    );
  }

  #knowsHost(name: string): boolean {
    const { settings, baseUrl } = this.#site;
    if (LOOPBACK_NAMES.has(name) || name === this.#listeningOn || name === new URL(baseUrl).hostname) return true;
    // An address cannot be rebound, so once Patchbay listens beyond loopback any is as good as its own.
    const beyondLoopback = this.#listeningOn !== undefined && !isLoopback(this.#listeningOn);
    if (beyondLoopback && isIP(name.replace(/^\[|\]$/g, ''))) return true;
    return settings.allowedHosts.some((allowed) => hostnameOf(allowed) === name);
  }

  #knowsOrigin(origin: string, host: string): boolean {
    const { settings, baseUrl } = this.#site;
    if (settings.allowedOrigins.includes(origin) || origin === new URL(baseUrl).origin) return true;
    const page = URL.parse(origin);
    return (
      !!page &&
      (page.host === host.toLowerCase() || (LOOPBACK_NAMES.has(page.hostname) && LOOPBACK_NAMES.has(hostnameOf(host))))
    );
  }
}
