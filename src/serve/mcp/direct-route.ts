import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import { JsonPieces } from '../../base/json-pieces.ts';
import { isPlainObject, type PlainObject } from '../../base/plain-object.ts';
import type { Peer } from '../../calls/call.ts';
import { cacheHint } from '../../catalog/cache-hint.ts';
import type { Endpoint, Target } from '../../catalog/endpoint.ts';
import type { ClientInfo } from '../../store/run-record.ts';
import { headerMismatch } from '../../workflow/definition/header-arguments.ts';
import { capabilitiesIn } from '../../workflow/engine/client-requests.ts';
import type { JsonBody } from '../http/json-body.ts';
import { onClosed, sendJsonText } from '../http/replies.ts';
import { type Exchange, headerOf, sessionOf } from './exchange.ts';
import {
  ASSUMED_VERSION,
  clientInfo,
  followsTasks,
  forLegacyClient,
  hasWrappedOutput,
  isProtocolError,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  PATIENCE_MS,
  serverInfo,
} from './protocol.ts';
import type { Session } from './sessions.ts';

// The SDK builds a server for each request, which costs ten times what a whole small call does. This route answers the
// requests that carry the load, and a differential test holds it to the SDK's answers.

const SILENT_PEER: Peer = { tasks: false, patienceMs: PATIENCE_MS };
const serialisedLists = new WeakMap<ToolListing[], { json: string; wrapped: boolean }>();

/**
 * The descriptions of modern clients that the SDK has found valid. Having the SDK check one on every call takes a fifth
 * more CPU time on a mix of API and SQLite tools.
 */
const validEnvelopes = new LRUCache<string, true>({ maxSize: 1_000_000, sizeCalculation: (_value, key) => key.length });

const envelopeKey = (envelope: PlainObject): string =>
  JSON.stringify({ capabilities: envelope[META.capabilities], client: envelope[META.clientInfo] });

export function noteValidEnvelope(envelope: PlainObject): void {
  validEnvelopes.set(envelopeKey(envelope), true);
}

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

/** A `tools/call` or `tools/list` that is valid beyond doubt. */
interface DirectRequest {
  id: string | number;
  /** `undefined` for `tools/list`. */
  name: string | undefined;
  args: PlainObject;
  modern: boolean;
  client: ClientInfo;
  session: Session | undefined;
  wantsProgress: boolean;
  /** What a modern client says that it can do. */
  declared: unknown;
}

const isId = (value: unknown): value is string | number => typeof value === 'string' || Number.isSafeInteger(value);
const PLAIN_HEADER_VALUE = /^(?!=\?base64\?)[!-~]([ -~]*[!-~])?$/;

/** Anything unusual, valid or not, gives `undefined` and is left to the SDK. So nothing here reports an error. */
function recognise(exchange: Exchange, body: unknown): DirectRequest | undefined {
  if (!isPlainObject(body) || body.jsonrpc !== '2.0' || !isId(body.id)) return undefined;
  for (const key in body)
    if (key !== 'jsonrpc' && key !== 'id' && key !== 'method' && key !== 'params') return undefined;
  const { id, method, params = {} } = body;
  const calling = method === 'tools/call';
  if ((!calling && method !== 'tools/list') || !isPlainObject(params)) return undefined;
  for (const key in params)
    if (key !== '_meta' && !(calling && (key === 'name' || key === 'arguments'))) return undefined;
  const { name, arguments: args = {}, _meta: meta = {} } = params;
  if ((calling && typeof name !== 'string') || !isPlainObject(args) || !isPlainObject(meta)) return undefined;
  if (meta.progressToken !== undefined && !isId(meta.progressToken)) return undefined;

  const version = headerOf(exchange, 'mcp-protocol-version');
  const modern = version === MODERN_VERSION;
  for (const key in meta) {
    const ofEnvelope = key === META.version || key === META.capabilities || key === META.clientInfo;
    if (ofEnvelope ? !modern : key.startsWith('io.modelcontextprotocol/')) return undefined;
  }
  if (modern) {
    if (meta[META.version] !== version || headerOf(exchange, 'mcp-method') !== method) return undefined;
    if (calling && (headerOf(exchange, 'mcp-name') !== name || !PLAIN_HEADER_VALUE.test(String(name))))
      return undefined;
    if (!validEnvelopes.get(envelopeKey(meta))) return undefined;
  } else if (version !== undefined && !LEGACY_VERSIONS.has(version)) return undefined;
  const session = modern ? undefined : sessionOf(exchange);
  return {
    id,
    name: name as string | undefined,
    args,
    modern,
    client: session?.client ?? clientInfo('http', version ?? ASSUMED_VERSION, meta[META.clientInfo]),
    session,
    wantsProgress: meta.progressToken !== undefined,
    declared: meta[META.capabilities],
  };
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
    headers: exchange.request.headers,
    allowance: exchange.allowance,
    cancellation,
    peer: SILENT_PEER,
    keepsText: true,
  };
  const { result, resultJson, status, error } = await shared.runtime.tools.callTarget(target, call);
  untrack?.();

  if (error && isProtocolError(error, request.modern)) throw error;
  if (status === 'cancelled' && cancellation.reason?.code === 'cancelled' && session) response.writeHead(202).end();
  else if (!request.modern) {
    const listing = target.args === args ? target.entry.listing : undefined;
    const shown = forLegacyClient(result, listing);
    reply(exchange, request, ((shown === result && resultJson) || new JsonPieces(shown)).text);
  } else if (result._meta) {
    const _meta = { [META.serverInfo]: serverInfo(endpoint), ...result._meta };
    reply(exchange, request, writeJson({ ...result, resultType: 'complete', _meta }));
  } else reply(exchange, request, (resultJson?.text ?? writeJson(result)).slice(0, -1) + modernEnding(endpoint));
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
