import { ProtocolError, Server, type ServerContext } from '@modelcontextprotocol/server';
import type { Identity } from '../access/identity.ts';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/plain-object.ts';
import type { Call, Peer } from '../catalog/call.ts';
import type { Endpoint } from '../catalog/endpoint.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { ClientInfo } from '../store/run-record.ts';
import { ASSUMED_VERSION, clientInfo, forLegacyClient, META, MODERN_VERSION, rpcCode, serverInfo } from './wire.ts';

/** One client at one address, for one request or for as long as it stays connected. */
export interface Binding {
  runtime: Runtime;
  /** The server's id, or `undefined` for `/mcp`. */
  id: string | undefined;
  identity: Identity;
  via: string;
  /** What a legacy client said when it initialised, if that was in an earlier request. */
  client?: ClientInfo;
  /** The request with this id as it arrived. The SDK hands on only the parts that it knows. */
  rawRequest?(id: unknown): unknown;
  /** Told of each modern envelope that the SDK accepted. */
  onEnvelope?(envelope: PlainObject): void;
}

const MOST_COMPLETIONS = 100;

/** Any list may gain entries at the next save, and a long result's link is a resource, so all are always declared. */
const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true },
  prompts: { listChanged: true },
  completions: {},
};

/** An SDK server that answers from the catalogue, as it is at each request. */
export function bindServer(binding: Binding): Server {
  const { runtime, id } = binding;
  const { catalog, tools, documents } = runtime;
  const first = catalog.endpoint(id);
  const server = new Server(serverInfo(first), {
    capabilities: CAPABILITIES,
    instructions: first?.server?.instructions,
  });

  // One service that is slow to start must not hold back the others' tools on /mcp.
  const endpoint = async (): Promise<Endpoint> => {
    const starting = catalog.endpoint(id)?.ready();
    if (id !== undefined) await starting;
    return catalog.endpoint(id) ?? refuse(new PatchbayError('not_found', `The server "${id}" has been removed.`));
  };
  const callOf = (
    request: { method: string; params?: PlainObject },
    context: ServerContext,
    args: PlainObject = {},
  ): Call => {
    const { signal, envelope, _meta } = context.mcpReq;
    const cancellation = new Cancellation();
    const cancel = (): void => cancellation.cancel(new PatchbayError('cancelled', 'The client cancelled the call.'));
    if (signal.aborted) cancel();
    else signal.addEventListener('abort', cancel, { once: true });
    if (envelope) binding.onEnvelope?.(envelope);
    const params = envelope ? { ...request.params, _meta: { ..._meta, ...envelope } } : request.params;
    const whole = binding.rawRequest?.(context.mcpReq.id) ?? {
      jsonrpc: '2.0',
      id: context.mcpReq.id,
      method: request.method,
      params,
    };
    return {
      args,
      identity: binding.identity,
      client: clientOf(binding, server, context),
      request: whole,
      cancellation,
      peer: peerOf(context),
    };
  };

  server.setRequestHandler('tools/list', async () => ({ tools: (await endpoint()).listTools(binding.identity) }));
  server.setRequestHandler('tools/call', async (request, context) => {
    const { name, arguments: args } = request.params;
    const call = callOf(request, context, args);
    const listing = catalog.endpoint(id)?.entries.find(name, call.identity)?.listing;
    const { result, error } = await tools.call(id, name, call);
    if (error?.code === 'unknown_tool') refuse(error);
    return call.client.protocolVersion === MODERN_VERSION ? result : forLegacyClient(result, listing);
  });

  const sources = async () => (await endpoint()).resources(binding.identity);
  server.setRequestHandler('resources/list', async () => ({
    resources: (await Promise.all((await sources()).map((source) => source.list())).catch(refuse)).flat(),
  }));
  server.setRequestHandler('resources/templates/list', async () => ({
    resourceTemplates: (await Promise.all((await sources()).map((source) => source.templates())).catch(refuse)).flat(),
  }));
  server.setRequestHandler('resources/read', async (request, context) => {
    const { uri } = request.params;
    return documents
      .readResource(await endpoint(), uri, callOf(request, context))
      .catch((error) => refuse(error, { uri }));
  });

  server.setRequestHandler('prompts/list', async () => ({
    prompts: (await endpoint()).prompts(binding.identity).map((prompt) => prompt.listing),
  }));
  server.setRequestHandler('prompts/get', async (request, context) => {
    const { name, arguments: args } = request.params;
    return documents.getPrompt(await endpoint(), name, callOf(request, context, args)).catch(refuse);
  });
  server.setRequestHandler('completion/complete', async (request, context) => {
    const { ref, argument, context: known } = request.params;
    const call = callOf(request, context, { ...known?.arguments, [argument.name]: argument.value });
    const values = await documents.complete(await endpoint(), ref, argument.name, call).catch(refuse);
    return {
      completion: {
        values: values.slice(0, MOST_COMPLETIONS),
        total: values.length,
        hasMore: values.length > MOST_COMPLETIONS,
      },
    };
  });
  return server;
}

function refuse(error: unknown, data?: PlainObject): never {
  if (!(error instanceof PatchbayError)) throw error;
  throw new ProtocolError(rpcCode(error), error.message, data ?? { code: error.code });
}

function clientOf({ via, client }: Binding, server: Server, { mcpReq }: ServerContext): ClientInfo {
  const negotiated = server.getNegotiatedProtocolVersion();
  if (negotiated === MODERN_VERSION)
    return clientInfo(via, negotiated, (mcpReq.envelope as PlainObject | undefined)?.[META.clientInfo]);
  return client ?? clientInfo(via, negotiated ?? ASSUMED_VERSION, server.getClientVersion());
}

function peerOf({ mcpReq }: ServerContext): Peer {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return {};
  // A client that has gone cannot be told; the run goes on or is cancelled by its own rules.
  return {
    progress: (progress) =>
      void mcpReq.notify({ method: 'notifications/progress', params: { ...progress, progressToken } }).catch(() => {}),
  };
}
