import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Identity } from '../../access/identity.ts';
import { Allowance, REQUEST_BYTES } from '../../base/byte-budget.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { assertKeepingUp } from '../../calls/wrappers.ts';
import type { Endpoint } from '../../catalog/endpoint.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { type JsonBody, readJsonBody } from '../http/json-body.ts';
import { onClosed, sendError } from '../http/replies.ts';
import { answerDirectly } from './direct-route.ts';
import { acceptsStream, type Exchange, headerOf, type McpShared, sessionOf } from './exchange.ts';
import { openLegacyStream } from './legacy-stream.ts';
import { OpenStreams } from './open-streams.ts';
import { answerPlainQuery, isPlainQuery, type QueryAnswerer } from './plain-query.ts';
import { SessionPreferences } from './preferences.ts';
import { LEGACY_VERSIONS, rpcError } from './protocol.ts';
import { assertScopesSuffice, refuse, setChallenge } from './refusals.ts';
import { Sessions } from './sessions.ts';

export interface McpHttpOptions {
  askChat: QueryAnswerer;
  /** Off, the SDK answers everything; the differential test compares the two. */
  directRoute?: boolean;
}

/** Serves every era of MCP on `/mcp` and `/s/<id>/mcp`. */
export class McpHttp {
  readonly #shared: McpShared;
  readonly #options: McpHttpOptions;
  #sdkRoute: typeof import('./sdk-route.ts') | undefined;

  constructor(runtime: Runtime, options: McpHttpOptions) {
    const sessions = new Sessions(runtime.signer, runtime.store.backend);
    const preferences = new SessionPreferences(runtime.store, sessions);
    this.#shared = { runtime, sessions, preferences, streams: new OpenStreams() };
    this.#options = options;
  }

  /** `id` is `undefined` for `/mcp`. It never rejects. */
  async handle(
    request: IncomingMessage,
    response: ServerResponse,
    id: string | undefined,
    search: string,
  ): Promise<void> {
    const { runtime } = this.#shared;
    let body: JsonBody | undefined;
    let allowance: Allowance | undefined;
    try {
      const authenticated = runtime.access.authenticateAt(id, request.headers.authorization);
      const identity = authenticated instanceof Promise ? await authenticated : authenticated;
      // A stranger is refused before the body is read, except on /mcp, where a plain query has its own rule.
      if (id !== undefined) this.#endpointFor(id, identity);
      assertKeepingUp(runtime, identity);
      allowance = Allowance.open(runtime.limits, identity.caller.id);
      allowance.reserve(REQUEST_BYTES);
      if (request.method === 'POST') body = await readJsonBody(request, runtime.limits, allowance);
      if (body && id === undefined && isPlainQuery(body.value)) {
        const endpoint = runtime.catalog.endpoint(id) as Endpoint;
        return await answerPlainQuery(
          { shared: this.#shared, request, response, id, endpoint, identity, allowance },
          body.value,
          this.#options.askChat,
        );
      }
      const exchange = {
        shared: this.#shared,
        request,
        response,
        id,
        endpoint: this.#endpointFor(id, identity, body?.value),
        identity,
        allowance,
      };
      await (body ? this.#post(exchange, body, search) : this.#other(exchange));
    } catch (thrown) {
      const error = toPatchbayError(thrown);
      if (error.code === 'internal')
        runtime.log.error(`A request to ${request.url} failed: ${(thrown as Error).stack}`);
      setChallenge(runtime, request, response, id, error);
      sendError(response, error, rpcError(body?.value, error));
    } finally {
      if (response.writableFinished) allowance?.release();
      else onClosed(response, () => allowance?.release());
    }
  }

  closeStreams(): void {
    this.#shared.streams.closeAll();
  }

  #endpointFor(id: string | undefined, identity: Identity, message?: unknown): Endpoint {
    const { runtime } = this.#shared;
    const endpoint = runtime.catalog.endpoint(id);
    if (!endpoint) {
      if (runtime.reloader.files.has(id ?? ''))
        throw new PatchbayError('service_unavailable', `The file of "${id}" does not load. See "patchbay check".`);
      throw new PatchbayError('not_found', `There is no server "${id}". "patchbay status" lists the addresses.`);
    }
    // A client offers to sign in only when it is refused, so /mcp must not get by on its public servers.
    const mustSignIn = !identity.role && !endpoint.server && runtime.settings.signIn;
    if (mustSignIn || !endpoint.reachableBy(identity)) refuse(runtime, endpoint, identity);
    if (identity.fromProvider) assertScopesSuffice(runtime, endpoint, identity, message);
    if (endpoint.server?.settings.disabled)
      throw new PatchbayError('service_unavailable', `The server "${id}" is disabled.`);
    return endpoint;
  }

  #post(exchange: Exchange, body: JsonBody, search: string): Promise<void> {
    const sseToken = search && new URLSearchParams(search).get('sessionId');
    if (sseToken) return import('./sse-route.ts').then(({ acceptSsePost }) => acceptSsePost(exchange, sseToken, body));
    return (this.#options.directRoute !== false && answerDirectly(exchange, body)) || this.#postWithSdk(exchange, body);
  }

  async #postWithSdk(exchange: Exchange, body: JsonBody): Promise<void> {
    this.#sdkRoute ??= await import('./sdk-route.ts');
    return this.#sdkRoute.answerWithSdk(exchange, body.value);
  }

  async #other(exchange: Exchange): Promise<void> {
    const { request, response } = exchange;
    const session = sessionOf(exchange);
    const version = headerOf(exchange, 'mcp-protocol-version');
    if (request.method === 'DELETE' && session) {
      await this.#shared.preferences.end(session.id);
      response.writeHead(200).end();
      return;
    }
    if (request.method === 'GET' && (acceptsStream(exchange) || !request.headers.accept?.includes('text/html'))) {
      if (session) return openLegacyStream(exchange, session);
      // An old client that comes back after a restart names the version that it had negotiated.
      const returning = version !== undefined && LEGACY_VERSIONS.has(version) && acceptsStream(exchange);
      if (version === undefined || returning) return (await import('./sse-route.ts')).openSseStream(exchange);
    }
    response.setHeader('Allow', 'POST');
    throw new PatchbayError(
      'invalid_request',
      'This is an MCP address: paste it into an MCP client, or POST JSON-RPC to it.',
      { status: 405 },
    );
  }
}
