import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { McpHttp } from '../mcp/mcp-http.ts';
import type { Webhooks } from '../triggers/webhooks.ts';
import { closeWithConnection, sendError, sendJson } from './replies.ts';

export interface RouterOptions {
  /** The address that the socket is bound to, when it is Patchbay's own. */
  listeningOn?: string;
  directRoute?: boolean;
}

type Route = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

interface WebApp {
  handle(request: IncomingMessage, response: ServerResponse): void;
  close(): Promise<void>;
}

export const MCP_PATH = /^(?:\/s\/([^/]+))?\/mcp\/?$/;
export const HOOK_PATH = /^\/s\/([^/]+)\/hooks\/([^/]+)\/?$/;

/**
 * Sends each HTTP request to its way in, if its host and origin are known. MCP is served straight from node:http, since
 * it carries the load; the API and the console are a Fastify app that loads on first use.
 */
export class Router {
  /** Set at shutdown, so that a load balancer stops sending requests. */
  draining = false;
  readonly #runtime: Runtime;
  readonly #guard: HostGuard;
  readonly #mcp: McpHttp;
  #metrics: Promise<Route> | undefined;
  #webhooks: Promise<Webhooks> | undefined;
  #webApp: Promise<WebApp> | undefined;

  constructor(runtime: Runtime, { listeningOn, directRoute }: RouterOptions = {}) {
    this.#runtime = runtime;
    runtime.wrappers.configure({ metrics: true });
    this.#guard = new HostGuard(runtime, listeningOn);
    this.#mcp = new McpHttp(runtime, {
      directRoute,
      askChat: async ({ identity }, query, cancellation) =>
        (await import('../chat/answer-query.ts')).answerQuery(runtime, identity, query, cancellation),
    });
  }

  readonly handle = (request: IncomingMessage, response: ServerResponse): void => {
    closeWithConnection(response);
    const url = request.url ?? '/';
    const queryAt = url.indexOf('?');
    const path = queryAt < 0 ? url : url.slice(0, queryAt);
    const mcp = MCP_PATH.exec(path);
    const hook = !mcp && HOOK_PATH.exec(path);
    const refusal = this.#guard.refusal(request);
    // Probes come with whatever Host the orchestrator uses, and learn nothing.
    if (path === '/healthz') sendJson(response, 200, { status: 'ok' });
    else if (path === '/readyz') this.#answerReadiness(response);
    // So does Prometheus, and a page that rebinds a name has no credential.
    else if (path === '/metrics') this.#answerMetrics(request, response);
    else if (refusal) sendError(response, refusal);
    else if (hook) this.#toWebhook(request, response, hook);
    else if (!mcp) this.#toWebApp(request, response);
    else if (!this.#answerCors(request, response)) {
      void this.#mcp.handle(request, response, mcp[1], queryAt < 0 ? '' : url.slice(queryAt + 1));
    }
  };

  closeStreams(): void {
    this.#mcp.closeStreams();
  }

  async close(): Promise<void> {
    await (await this.#webApp?.catch(() => undefined))?.close();
  }

  #answerReadiness(response: ServerResponse): void {
    const reason = this.draining
      ? 'Shutting down.'
      : this.#runtime.store.writer.failure && 'Calls cannot be recorded. See the log.';
    sendJson(response, reason ? 503 : 200, reason ? { status: 'unavailable', reason } : { status: 'ready' });
  }

  #answerMetrics(request: IncomingMessage, response: ServerResponse): void {
    this.#metrics ??= import('../../runtime/operations/metrics.ts').then(({ metricsRoute }) =>
      metricsRoute(this.#runtime, this.#runtime.wrappers.tally),
    );
    this.#metrics
      .then((route) => route(request, response))
      .catch((error) => sendError(response, toPatchbayError(error)));
  }

  /** Only the origins that patchbay.yaml lists may read replies. True when a preflight has been answered. */
  #answerCors({ method, headers }: IncomingMessage, response: ServerResponse): boolean {
    if (!headers.origin || !this.#runtime.settings.allowedOrigins.includes(headers.origin)) return false;
    response.setHeader('Access-Control-Allow-Origin', headers.origin);
    response.setHeader('Access-Control-Expose-Headers', 'Mcp-Session-Id, WWW-Authenticate, Retry-After');
    response.setHeader('Vary', 'Origin');
    if (method !== 'OPTIONS') return false;
    response.setHeader('Access-Control-Allow-Methods', 'GET, POST, DELETE');
    response.setHeader('Access-Control-Allow-Headers', headers['access-control-request-headers'] ?? '');
    response.writeHead(204).end();
    return true;
  }

  #toWebhook(request: IncomingMessage, response: ServerResponse, [, id = '', name = '']: string[]): void {
    this.#webhooks ??= import('../triggers/webhooks.ts').then(({ Webhooks }) => new Webhooks(this.#runtime));
    this.#webhooks
      .then((webhooks) => webhooks.handle(request, response, id, name))
      .catch((error) => sendError(response, toPatchbayError(error)));
  }

  #toWebApp(request: IncomingMessage, response: ServerResponse): void {
    this.#webApp ??= import('../api/web-app.ts').then(({ createWebApp }) => createWebApp(this.#runtime));
    this.#webApp
      .then((app) => app.handle(request, response))
      .catch((error) => sendError(response, toPatchbayError(error)));
  }
}

/** The addresses at which Patchbay is meant to be reached. They are read at each request, since they can change. */
interface Site {
  readonly baseUrl: string;
  readonly settings: { allowedHosts: readonly string[]; allowedOrigins: readonly string[] };
}

const LOOPBACK_NAMES = new Set(['localhost', '127.0.0.1', '[::1]']);

const hostnameOf = (host: string): string => host.replace(/:\d*$/, '').toLowerCase();

const isLoopback = (address: string): boolean => /^(localhost|127\.[\d.]+|::1)$/.test(address);

/** Keeps web pages from reaching Patchbay through a visitor's browser, directly or by rebinding a DNS name. */
class HostGuard {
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
