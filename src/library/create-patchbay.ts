import type { IncomingMessage, ServerResponse } from 'node:http';
import type { CallToolResult } from '@modelcontextprotocol/server';
import type { FastifyInstance } from 'fastify';
import { localIdentity } from '../access/identity.ts';
import type { Keys } from '../access/keys.ts';
import { removeCredentials } from '../access/personal-credentials.ts';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/exact-json.ts';
import { splitReference } from '../base/glob.ts';
import type { LogOptions } from '../base/log.ts';
import type { Peer } from '../calls/call.ts';
import type { Answer, Question } from '../calls/durable/types.ts';
import type { ServerOptions } from '../catalog/handlers/define-server.ts';
import { handlerServer } from '../catalog/handlers/handler-server.ts';
import { RESOURCE_TOPIC } from '../catalog/topics.ts';
import { Runtime } from '../runtime/runtime.ts';
import { stayUp } from '../runtime/stay-up.ts';
import { type Listening, type ListenOptions, listen } from '../serve/http/listen.ts';
import { HOOK_PATH, MCP_PATH, Router } from '../serve/http/router.ts';
import type { RunStatus } from '../store/run-record.ts';
import type { Runs } from '../store/runs.ts';
import type { Plugin } from '../workflow/plugins/define.ts';
import { textOf } from '../workflow/tools/tool-result.ts';

export interface PatchbayOptions {
  /** The workspace, which holds the store and may hold server files too. By default the current folder. */
  dir?: string;
  servers?: ServerOptions[];
  /** Besides those that patchbay.yaml lists. */
  plugins?: Plugin[];
  /** In place of `process.env`. */
  env?: NodeJS.ProcessEnv;
  log?: Partial<LogOptions>;
}

export interface CallOptions {
  /** The email address that steps and handlers see as `caller.email`. */
  as?: string;
  signal?: AbortSignal;
  /** Answers the run's questions. Without it, a question waits in the approvals inbox. */
  onAsk?(question: Pick<Question, 'message' | 'schema'>): Answer | Promise<Answer>;
}

export async function createPatchbay({
  dir = '.',
  servers = [],
  plugins,
  env,
  log,
}: PatchbayOptions = {}): Promise<Patchbay> {
  const defined = new Map(servers.map((server) => [server.id, handlerServer(server)]));
  if (defined.size < servers.length)
    throw new PatchbayError('invalid_definition', 'Two servers have the same id. Rename one.');
  const runtime = await Runtime.open({ dir, env, log, plugins, prepare: ({ catalog }) => catalog.update(defined) });
  await stayUp(runtime);
  return new Patchbay(runtime);
}

/** A workspace being served from inside your own program. */
export class Patchbay {
  readonly keys: Pick<Keys, 'create' | 'list' | 'revoke'>;
  readonly runs: Pick<Runs, 'get' | 'list' | 'all'>;
  readonly #runtime: Runtime;
  #mounted: Router | undefined;
  #listening: Listening | undefined;

  /** @internal */
  constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.keys = runtime.access.keys;
    this.runs = runtime.store.runs;
  }

  /** Serves everything that `patchbay serve` does, the console included. */
  async listen({ port, host }: Pick<ListenOptions, 'port' | 'host'> = {}): Promise<{ url: string }> {
    if (this.#listening)
      throw new PatchbayError('conflict', `Patchbay is listening already, at ${this.#listening.url}.`);
    this.#listening = await listen(this.#runtime, { port, host });
    return { url: this.#listening.url };
  }

  /** For `app.use` in Express. It answers `/mcp`, `/s/<id>/mcp` and webhooks, and passes on every other request. */
  readonly middleware = (request: IncomingMessage, response: ServerResponse, next: () => void): void => {
    this.#mounted ??= new Router(this.#runtime);
    const path = request.url?.split('?')[0] ?? '';
    if (MCP_PATH.test(path) || HOOK_PATH.test(path)) this.#mounted.handle(request, response);
    else next();
  };

  /** For `app.register` in Fastify, with or without a `prefix`. It answers the same addresses. */
  readonly plugin = async (app: FastifyInstance): Promise<void> => {
    // Patchbay reads the body itself, under its own limits.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser('*', (_request, _body, done) => done(null));
    app.addHook('preClose', async () => this.#mounted?.closeStreams());
    for (const path of ['/mcp', '/s/:id/mcp', '/s/:id/hooks/:name']) {
      app.all(path, ({ raw }, reply) => {
        reply.hijack();
        Object.assign(raw, { url: raw.url?.slice(app.prefix.length), baseUrl: app.prefix });
        this.middleware(raw, reply.raw, () => reply.raw.writeHead(404).end());
      });
    }
  };

  /** Calls `<server>/<tool>` with a record like any other call's. A failure is thrown as a PatchbayError. */
  async call(
    tool: string,
    args: Record<string, unknown> = {},
    { as, signal, onAsk }: CallOptions = {},
  ): Promise<{ run: string; status: RunStatus; text: string; data: unknown; content: CallToolResult['content'] }> {
    const cancellation = new Cancellation();
    const cancel = (): void => cancellation.cancel(new PatchbayError('cancelled', 'The call was aborted.'));
    signal?.throwIfAborted();
    signal?.addEventListener('abort', cancel);
    const peer: Peer | undefined = onAsk && {
      capabilities: { elicitation: {} },
      ask: async ({ params }) =>
        onAsk({ message: String(params?.message), schema: params?.requestedSchema as PlainObject }),
    };
    const call = {
      peer,
      args,
      identity: localIdentity(as),
      client: { via: 'library' },
      cancellation,
      fullResult: true,
    };
    const { runId, status, result, error } = await this.#runtime.tools.call(...splitReference(tool), call);
    signal?.removeEventListener('abort', cancel);
    if (error) throw error;
    return {
      run: runId,
      status,
      text: textOf(result),
      data: result.structuredContent ?? null,
      content: result.content,
    };
  }

  /** Stores the token that `call` uses, with the same `as`, for a personal `<server>/<connection>`. `null` removes it. */
  async setCredential(reference: string, token: string | null, { as }: Pick<CallOptions, 'as'> = {}): Promise<void> {
    const { pasteToken, slotFor } = await import('../runtime/operations/own-credentials.ts');
    const [identity, [server, connection]] = [localIdentity(as), splitReference(reference)];
    const slot = slotFor(this.#runtime, identity, server, connection);
    if (token !== null) await pasteToken(this.#runtime, identity, slot, token);
    else await removeCredentials(this.#runtime.store, { caller_id: identity.caller.id, server, connection }, identity);
  }

  /** Adds a server that is defined in code, or replaces the one with its id. Clients are told that its lists changed. */
  publish(server: ServerOptions): void {
    if (this.#runtime.reloader.files.has(server.id))
      throw new PatchbayError('conflict', `There is a server file with the id "${server.id}". Use another id.`);
    this.#runtime.catalog.update(new Map([[server.id, handlerServer(server)]]));
  }

  /** Tells the clients that subscribe to this resource of this server that it has changed, on every replica. */
  notify(id: string, uri: string): Promise<void> {
    return this.#runtime.store.bus.publish(RESOURCE_TOPIC, { id, uri });
  }

  async close(): Promise<void> {
    await this.#runtime.durable.handOver();
    await this.#listening?.close();
    await this.#runtime.close();
    this.#mounted?.closeStreams();
  }
}
