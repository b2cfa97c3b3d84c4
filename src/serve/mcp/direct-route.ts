import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import type { Peer } from '../../calls/call.ts';
import { cacheHint } from '../../catalog/cache-hint.ts';
import type { Endpoint, Target } from '../../catalog/endpoint.ts';
import { headerMismatch } from '../../workflow/definition/header-arguments.ts';
import { capabilitiesIn } from '../../workflow/engine/client-requests.ts';
import type { JsonBody } from '../http/json-body.ts';
import { onClosed, sendJsonText } from '../http/replies.ts';
import { type DirectRequest, recognise } from './direct-request.ts';
import type { Exchange } from './exchange.ts';
import {
  followsTasks,
  forLegacyClient,
  hasWrappedOutput,
  isProtocolError,
  META,
  PATIENCE_MS,
  serverInfo,
} from './protocol.ts';

// The SDK builds a server for each request, which costs ten times what a whole small call does. This route answers the
// requests that carry the load, and a differential test holds it to the SDK's answers.

const SILENT_PEER: Peer = { tasks: false, patienceMs: PATIENCE_MS };
/** Masking and search look for text as JSON.stringify writes it, so a request that may differ is written again. */
const hasOptionalEscape = (json: string): boolean => json.includes('\\') && /\\[u/]/.test(json);
const serialisedLists = new WeakMap<ToolListing[], { json: string; wrapped: boolean }>();

/** Gives `undefined`, having done nothing, for a request that needs the SDK. */
export function answerDirectly(exchange: Exchange, body: JsonBody): Promise<void> | undefined {
  const request = recognise(exchange, body.value);
  if (!request) return undefined;
  if (request.name === undefined) return listTools(exchange, request);
  const target = exchange.endpoint.resolve(request.name, request.args, exchange.identity);
  if (!target || (target.entry.tool.usesClient && listens(exchange, request))) return undefined;
  if (
    request.modern &&
    target.args === request.args &&
    headerMismatch(target.entry.listing.inputSchema, request.args, exchange.request.headers)
  )
    return undefined;
  return callTool(exchange, request, target, body);
}

/** Whether the client can take more than a result: progress, logs, a question or a task. */
function listens({ shared }: Exchange, { wantsProgress, session, declared }: DirectRequest): boolean {
  if (session) return wantsProgress || !!session.capabilities || shared.preferences.levels.get(session.id) !== 'none';
  return wantsProgress || !!capabilitiesIn(declared) || followsTasks(declared);
}

async function callTool(exchange: Exchange, request: DirectRequest, target: Target, body: JsonBody): Promise<void> {
  const { response, identity, shared, endpoint } = exchange;
  const { session, client, args } = request;
  const cancellation = new Cancellation();
  const cancel = (): void => cancellation.cancel(new PatchbayError('cancelled', 'The client cancelled the call.'));
  // With a session, a lost connection is not a cancellation: the client sends one if it means it.
  const untrack = session ? shared.sessions.track(session, request.id, cancel) : undefined;
  if (!session) onClosed(response, () => response.writableEnded || cancel());
  const call = {
    args,
    identity,
    client,
    request: body.value,
    requestJson: hasOptionalEscape(body.text) ? undefined : body.text,
    headers: exchange.request.headers,
    allowance: exchange.allowance,
    cancellation,
    peer: SILENT_PEER,
  };
  const { result, resultJson, status, error } = await shared.runtime.tools.callTarget(target, call);
  untrack?.();

  if (error && isProtocolError(error, request.modern)) throw error;
  if (status === 'cancelled' && cancellation.reason?.code === 'cancelled' && session) response.writeHead(202).end();
  else if (!request.modern) {
    const listing = target.args === args ? target.entry.listing : undefined;
    const shown = forLegacyClient(result, listing);
    reply(exchange, request, (shown === result && resultJson) || writeJson(shown));
  } else if (result._meta) {
    const _meta = { [META.serverInfo]: serverInfo(endpoint), ...result._meta };
    reply(exchange, request, writeJson({ ...result, resultType: 'complete', _meta }));
  } else reply(exchange, request, (resultJson ?? writeJson(result)).slice(0, -1) + modernEnding(endpoint));
}

function listTools(exchange: Exchange, request: DirectRequest): Promise<void> | undefined {
  const { endpoint, identity } = exchange;
  if (endpoint.ready()) return undefined;
  const tools = endpoint.listTools(identity);
  const list = serialisedLists.get(tools) ?? { json: writeJson(tools), wrapped: tools.some(hasWrappedOutput) };
  serialisedLists.set(tools, list);
  if (list.wrapped && !request.modern) return undefined;
  exchange.allowance.reserve(list.json.length * 2);
  const { ttlMs = 0, cacheScope = 'private' } = cacheHint(endpoint.server?.settings) ?? {};
  const ending = request.modern ? `,"ttlMs":${ttlMs},"cacheScope":"${cacheScope}"${modernEnding(endpoint)}` : '}';
  reply(exchange, request, `{"tools":${list.json}${ending}`);
  return Promise.resolve();
}

function modernEnding(endpoint: Endpoint): string {
  return `,"resultType":"complete","_meta":${JSON.stringify({ [META.serverInfo]: serverInfo(endpoint) })}}`;
}

function reply({ response }: Exchange, { id }: DirectRequest, resultJson: string): void {
  sendJsonText(
    response,
    200,
    `{"jsonrpc":"2.0","id":${typeof id === 'number' ? id : JSON.stringify(id)},"result":${resultJson}}`,
  );
}
