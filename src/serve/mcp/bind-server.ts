import {
  type CallToolResult,
  type InputRequiredResult,
  ProtocolError,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { Identity } from '../../access/identity.ts';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Call } from '../../calls/call.ts';
import { resultOf } from '../../calls/document-calls.ts';
import type { Round } from '../../calls/durable/types.ts';
import { RESULT_LINK_PREFIX } from '../../calls/long-results.ts';
import type { ToolOutcome } from '../../calls/tool-calls.ts';
import { listCacheHint } from '../../catalog/cache-hint.ts';
import type { Endpoint } from '../../catalog/endpoint.ts';
import { TASKS_EXTENSION } from '../../catalog/waiting-tools.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import type { ClientInfo } from '../../store/run-record.ts';
import { type Capabilities, capabilitiesIn } from '../../workflow/engine/client-requests.ts';
import { bindPreferences, bindTasks } from './bind-era-methods.ts';
import { type LegacyClient, type PeerRequest, peerOf } from './peer.ts';
import type { Preferences } from './preferences.ts';
import {
  ASSUMED_VERSION,
  clientInfo,
  forLegacyClient,
  inputRequired,
  isProtocolError,
  isThrottled,
  META,
  MODERN_VERSION,
  RPC,
  serverInfo,
} from './protocol.ts';
import { refuse } from './refuse.ts';
import { countedAgainstBudget, type Received } from './unanswered.ts';

/** One client at one address, for one request or for as long as it stays connected. */
export interface Binding {
  runtime: Runtime;
  /** The server's id, or `undefined` for `/mcp`. */
  id: string | undefined;
  identity: Identity;
  via: string;
  era: 'legacy' | 'modern';
  /** What a legacy client said when it initialised, if that was in an earlier request. */
  client?: ClientInfo;
  headers?: Call['headers'];
  capabilities?: Capabilities;
  preferences?: Preferences;
  /** Told when the call is refused for its rate, which HTTP has a status for. */
  onThrottled?(error: PatchbayError): void;
  /** The request with this id, unless it has been cancelled. */
  received(id: unknown): Received | undefined;
  /** Told of each modern envelope that the SDK accepted. */
  onEnvelope?(envelope: PlainObject): void;
}

/** About what an SDK server takes, with its handlers and its transport. */
export const SERVER_BYTES = 32_768;

const MOST_COMPLETIONS = 100;
/** A question expires by its own rule, so the SDK's timer must never be the first. */
const NO_TIMEOUT = 2 ** 31 - 1;
const ANY_RESULT = z.looseObject({});

/** Any list may gain entries at the next save, and a long result's link is a resource, so all are always declared. */
const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  prompts: { listChanged: true },
  completions: {},
  logging: {},
};

/** An SDK server that answers from the catalogue, as it is at each request. */
export function bindServer(binding: Binding): Server {
  const { runtime, id, identity } = binding;
  const modern = binding.era === 'modern';
  const { catalog, tools, documents } = runtime;
  const first = catalog.endpoint(id);
  const server = new Server(serverInfo(first), {
    capabilities: modern ? { ...CAPABILITIES, extensions: { [TASKS_EXTENSION]: {} } } : CAPABILITIES,
    instructions: first?.server?.instructions,
  });
  (modern ? bindTasks : bindPreferences)(server, binding);

  const endpoint = async (): Promise<Endpoint> => {
    await catalog.endpoint(id)?.ready();
    return catalog.endpoint(id) ?? refuse(new PatchbayError('not_found', `The server "${id}" has been removed.`));
  };
  /** Without `args`, they are the request's own. */
  const callOf = async (context: ServerContext, args?: PlainObject): Promise<Call> => {
    const { mcpReq } = context;
    const { signal, envelope } = mcpReq;
    const { raw, allowance } =
      binding.received(context.mcpReq.id) ?? refuse(new PatchbayError('cancelled', 'The client cancelled the call.'));
    const cancellation = new Cancellation();
    const cancel = (): void => cancellation.cancel(new PatchbayError('cancelled', 'The client cancelled the call.'));
    if (signal.aborted) cancel();
    else signal.addEventListener('abort', cancel, { once: true });
    if (envelope) binding.onEnvelope?.(envelope);
    const legacy: LegacyClient | undefined = modern
      ? undefined
      : {
          capabilities: binding.capabilities ?? capabilitiesIn(server.getClientCapabilities()),
          // If the store is away, it is the call's own refusal that should say so.
          logLevel: await binding.preferences?.logLevel().catch(() => undefined),
          // The result is checked where answers from every way in are, so that an unfit one is asked for again.
          ask: (request, withdrawn) => mcpReq.send(request, ANY_RESULT, { signal: withdrawn, timeout: NO_TIMEOUT }),
        };
    const peerRequest: PeerRequest = {
      envelope: (envelope ?? {}) as PlainObject,
      progressToken: mcpReq._meta?.progressToken,
      inputResponses: mcpReq.inputResponses,
      // A client that has gone cannot be told; the run goes on or is cancelled by its own rules.
      notify: (method, params) => void mcpReq.notify({ method, params }).catch(() => {}),
    };
    return {
      args: args ?? (raw as { params: { arguments?: PlainObject } }).params.arguments ?? {},
      identity,
      client: clientOf(binding, server, context),
      request: raw,
      allowance,
      headers: binding.headers,
      cancellation,
      peer: peerOf(peerRequest, legacy),
    };
  };

  /** A request with a state is the next round of a run that has begun, and starts nothing. */
  const resumed = ({ mcpReq }: ServerContext, call: Call): Promise<ToolOutcome> | undefined => {
    const state = mcpReq.requestState();
    if (!modern || typeof state !== 'string') return undefined;
    return runtime.durable.resume(state, mcpReq.inputResponses ?? {}, call).catch((error) => {
      if (!(error instanceof PatchbayError) || error.status >= 500) return refuse(error);
      throw new ProtocolError(RPC.invalidParams, error.message, { code: error.code, reason: 'invalid_request_state' });
    });
  };
  const fail = (error: unknown, uri?: string): never => {
    if (error instanceof PatchbayError && isThrottled(error)) binding.onThrottled?.(error);
    return refuse(error, uri);
  };
  const roundOrFailure = (error: unknown, uri?: string): InputRequiredResult => {
    const round = error instanceof PatchbayError && error.code === 'conflict' && error.details?.round;
    return round ? inputRequired(round as Round) : fail(error, uri);
  };
  /** A list is always given whole, so no cursor can have come from here. Some clients send an empty one for none. */
  const listing =
    <List extends object>(list: (at: Endpoint) => List | Promise<List>) =>
    async ({ params }: { params?: { cursor?: string } }, { mcpReq }: ServerContext): Promise<List> => {
      try {
        if (params?.cursor)
          throw new PatchbayError('invalid_arguments', 'This cursor was not given out here. Ask again without one.');
        const at = await endpoint();
        const hint = modern ? listCacheHint(at) : undefined;
        return countedAgainstBudget({ ...(await list(at)), ...hint }, binding.received(mcpReq.id));
      } catch (error) {
        return refuse(error);
      }
    };

  server.setRequestHandler(
    'tools/list',
    listing((at) => ({ tools: at.listTools(identity) })),
  );
  server.setRequestHandler('tools/call', async (request, context) => {
    const { name } = request.params;
    const call = await callOf(context);
    const tool = catalog.endpoint(id)?.entries.find(name, identity)?.listing;
    const { result, error, pending } = await (resumed(context, call) ?? tools.call(id, name, call));
    if (error && isProtocolError(error, modern)) fail(error);
    if (pending?.round) return inputRequired(pending.round);
    if (!pending?.task) return modern ? result : forLegacyClient(result, tool);
    const { createdTask } = await import('./tasks.ts');
    return (await createdTask({ runtime, identity, taskId: pending.handle })) as CallToolResult;
  });

  server.setRequestHandler(
    'resources/list',
    listing(async (at) => ({
      resources: (await Promise.all(at.resources(identity).map((source) => source.list(identity.caller)))).flat(),
    })),
  );
  server.setRequestHandler(
    'resources/templates/list',
    listing(async (at) => ({
      resourceTemplates: (
        await Promise.all(at.resources(identity).map((source) => source.templates(identity.caller)))
      ).flat(),
    })),
  );
  server.setRequestHandler('resources/read', async (request, context) => {
    const { uri } = request.params;
    const call = await callOf(context, {});
    const reading =
      resumed(context, call)?.then(resultOf<never>) ?? documents.readResource(await endpoint(), uri, call);
    // The rest of a long result comes from its record, and not from a run.
    const held = uri.startsWith(RESULT_LINK_PREFIX) ? binding.received(context.mcpReq.id) : undefined;
    return reading.then((result) => countedAgainstBudget(result, held)).catch((error) => roundOrFailure(error, uri));
  });

  server.setRequestHandler(
    'prompts/list',
    listing((at) => ({ prompts: at.prompts(identity).map((prompt) => prompt.listing) })),
  );
  server.setRequestHandler('prompts/get', async (request, context) => {
    const { name } = request.params;
    const call = await callOf(context);
    const getting = resumed(context, call)?.then(resultOf<never>) ?? documents.getPrompt(await endpoint(), name, call);
    return getting.catch(roundOrFailure);
  });
  server.setRequestHandler('completion/complete', async (request, context) => {
    const { ref, argument, context: known } = request.params;
    const call = await callOf(context, { ...known?.arguments, [argument.name]: argument.value });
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

function clientOf({ via, client }: Binding, server: Server, { mcpReq }: ServerContext): ClientInfo {
  const negotiated = server.getNegotiatedProtocolVersion();
  if (negotiated === MODERN_VERSION)
    return clientInfo(via, negotiated, (mcpReq.envelope as PlainObject | undefined)?.[META.clientInfo]);
  return client ?? clientInfo(via, negotiated ?? ASSUMED_VERSION, server.getClientVersion());
}
