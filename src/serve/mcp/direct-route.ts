import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject, writeJson } from '../../base/exact-json.ts';
import { JsonPieces, unparsed } from '../../base/json-text.ts';
import type { Peer } from '../../calls/call.ts';
import { type ToolOutcome, talksTo } from '../../calls/tool-calls.ts';
import { listCacheHint } from '../../catalog/cache-hint.ts';
import type { Endpoint, Target } from '../../catalog/endpoint.ts';
import { headerMismatch } from '../../workflow/definition/header-arguments.ts';
import { LOG_LEVELS, type LogLevel } from '../../workflow/engine/client-requests.ts';
import type { JsonBody } from '../http/json-body.ts';
import { onClosed, sendJsonParts } from '../http/replies.ts';
import { DirectReply } from './direct-reply.ts';
import type { DirectRequest } from './exchange.ts';
import { type Exchange, sessionOf } from './exchange.ts';
import {
  ASSUMED_VERSION,
  clientInfo,
  forLegacyClient,
  hasWrappedOutput,
  inputRequired,
  isProtocolError,
  LEGACY_VERSIONS,
  META,
  MODERN_VERSION,
  PATIENCE_MS,
  rpcError,
  serverInfo,
} from './protocol.ts';

// The SDK builds a server for each request, which costs ten times what a whole small call does. This route answers the
// requests that carry the load, and a differential test holds it to the SDK's answers.

const SILENT_PEER: Peer = { tasks: false, patienceMs: PATIENCE_MS };
const serialisedLists = new WeakMap<ToolListing[], { json: string; wrapped: boolean }>();

/** Gives `undefined`, having done nothing, for a request that needs the SDK. */
export function answerDirectly(exchange: Exchange, body: JsonBody): Promise<void> | undefined {
  const request = recognise(exchange, body.value);
  if (!request) return undefined;
  if (request.name === undefined) return listTools(exchange, request);
  const target = exchange.endpoint.resolve(request.name, request.args, exchange.identity);
  if (!target) return undefined;
  if (
    request.modern &&
    target.args === request.args &&
    headerMismatch(target.entry.listing.inputSchema, request.args, exchange.request.headers)
  )
    return undefined;
  return callTool(exchange, request, target, body);
}

async function callTool(exchange: Exchange, request: DirectRequest, target: Target, body: JsonBody): Promise<void> {
  const { response, identity, shared, allowance } = exchange;
  const { session, client, args } = request;
  const declared = request.modern ? request.meta[META.capabilities] : session?.capabilities;
  const reply = talksTo(target.entry.tool, declared) ? new DirectReply(exchange, request) : undefined;
  const cancellation = new Cancellation();
  const cancel = (): void => cancellation.cancel(new PatchbayError('cancelled', 'The client cancelled the call.'));
  // With a session, a lost connection is not a cancellation: the client sends one if it means it.
  const untrack = session ? shared.sessions.track(session, request.id, cancel) : undefined;
  if (!session) onClosed(response, () => response.writableEnded || cancel());
  try {
    const level = reply && session && shared.preferences.logLevel(session.id);
    // If the store is away, it is the call's own refusal that should say so.
    const peer = reply?.peer(level instanceof Promise ? await level.catch(() => undefined) : level) ?? SILENT_PEER;
    const { headers } = exchange.request;
    const call = {
      args,
      identity,
      client,
      request: body.value,
      requestJson: body.isCanonical ? body.text : undefined,
      headers,
      allowance,
      cancellation,
      peer,
      keepsText: true,
    };
    const outcome = await shared.runtime.tools.callTarget(target, call);
    const { error, status, pending } = outcome;
    if (error && isProtocolError(error, request.modern)) throw error;
    let result: string[] | undefined;
    if (pending?.round) result = modernResult(exchange, inputRequired(pending.round));
    else if (pending?.task) {
      const { createdTask } = await import('./tasks.ts');
      result = modernResult(exchange, await createdTask({ runtime: shared.runtime, identity, taskId: pending.handle }));
    } else if (!(session && status === 'cancelled' && cancellation.reason?.code === 'cancelled'))
      result = resultOf(outcome, exchange, request, target);
    if (reply) reply.end(result && answer(request, result));
    else if (result) sendJsonParts(response, answer(request, result));
    else response.writeHead(202).end();
  } catch (error) {
    if (!reply?.streaming) throw error;
    reply.end([writeJson(rpcError(body.value, toPatchbayError(error)))]);
  } finally {
    untrack?.();
  }
}

function resultOf({ result, resultJson }: ToolOutcome, exchange: Exchange, request: DirectRequest, target: Target) {
  if (!request.modern) {
    const shown = forLegacyClient(result, target.args === request.args ? target.entry.listing : undefined);
    return ((shown === result && resultJson) || new JsonPieces(shown)).parts;
  }
  if (result._meta || !resultJson) return modernResult(exchange, unparsed(result));
  const { parts } = resultJson;
  parts.push((parts.pop() as string).slice(0, -1) + modernEnding(exchange.endpoint));
  return parts;
}

function modernResult({ endpoint }: Exchange, result: PlainObject): string[] {
  const _meta = { [META.serverInfo]: serverInfo(endpoint), ...(result._meta as object) };
  return new JsonPieces({ resultType: 'complete', ...result, _meta }).parts;
}

function listTools(exchange: Exchange, request: DirectRequest): Promise<void> | undefined {
  const { endpoint, identity } = exchange;
  if (endpoint.ready()) return undefined;
  const tools = endpoint.listTools(identity);
  const list = serialisedLists.get(tools) ?? { json: writeJson(tools), wrapped: tools.some(hasWrappedOutput) };
  serialisedLists.set(tools, list);
  if (list.wrapped && !request.modern) return undefined;
  exchange.allowance.reserve(list.json.length * 2);
  const { ttlMs = 0, cacheScope = 'private' } = listCacheHint(endpoint) ?? {};
  const ending = request.modern ? `,"ttlMs":${ttlMs},"cacheScope":"${cacheScope}"${modernEnding(endpoint)}` : '}';
  sendJsonParts(exchange.response, answer(request, ['{"tools":', list.json, ending]));
  return Promise.resolve();
}

const modernEndings = new WeakMap<Endpoint, string>();

/** Takes the place of a result's closing brace. */
function modernEnding(endpoint: Endpoint): string {
  let ending = modernEndings.get(endpoint);
  if (!ending) {
    ending = `,"resultType":"complete","_meta":${JSON.stringify({ [META.serverInfo]: serverInfo(endpoint) })}}`;
    modernEndings.set(endpoint, ending);
  }
  return ending;
}

const answer = ({ id }: DirectRequest, result: string[]): string[] => [
  `{"jsonrpc":"2.0","id":${typeof id === 'number' ? id : JSON.stringify(id)},"result":`,
  ...result,
  '}',
];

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

  const { headers } = exchange.request;
  const version = headers['mcp-protocol-version'] as string | undefined;
  const modern = version === MODERN_VERSION;
  for (const key in meta) {
    const ofEnvelope =
      key === META.version ||
      key === META.capabilities ||
      key === META.clientInfo ||
      (key === META.logLevel && LOG_LEVELS.includes(meta[key] as LogLevel));
    if (ofEnvelope ? !modern : key.startsWith('io.modelcontextprotocol/')) return undefined;
  }
  if (modern) {
    if (meta[META.version] !== version || headers['mcp-method'] !== method) return undefined;
    if (calling && (headers['mcp-name'] !== name || !PLAIN_HEADER_VALUE.test(String(name)))) return undefined;
    if (!isUsualEnvelope(meta) && !validEnvelopes.get(envelopeKey(meta))) return undefined;
  } else if (version !== undefined && !LEGACY_VERSIONS.has(version)) return undefined;
  const session = modern ? undefined : sessionOf(exchange);
  const client = session?.client ?? clientInfo('http', version ?? ASSUMED_VERSION, meta[META.clientInfo]);
  return { id, name: name as string | undefined, args, modern, client, session, meta };
}

const CLIENT_TEXTS = new Set(['name', 'version', 'title', 'description', 'websiteUrl']);
const GROUPS = new Set(['elicitation', 'sampling', 'extensions', 'experimental']);

/** What nearly every modern client says of itself, which can be accepted without loading the SDK. */
function isUsualEnvelope({ [META.clientInfo]: client, [META.capabilities]: declared }: PlainObject): boolean {
  if (client !== undefined) {
    if (!isPlainObject(client) || client.name === undefined || client.version === undefined) return false;
    for (const key in client) if (!CLIENT_TEXTS.has(key) || typeof client[key] !== 'string') return false;
  }
  if (!isPlainObject(declared)) return false;
  for (const name in declared) {
    const group = declared[name];
    if (!isPlainObject(group) || (name !== 'roots' && !GROUPS.has(name))) return false;
    for (const key in group)
      if (name === 'roots' ? key !== 'listChanged' || typeof group[key] !== 'boolean' : !isEmptyObject(group[key]))
        return false;
  }
  return true;
}

const isEmptyObject = (value: unknown): boolean => isPlainObject(value) && Object.keys(value).length === 0;

/** The other envelopes that the SDK has found valid. Having it check one on every call would cost a fifth more. */
const validEnvelopes = new LRUCache<string, true>({ maxSize: 1_000_000, sizeCalculation: (_value, key) => key.length });

const envelopeKey = (envelope: PlainObject): string =>
  JSON.stringify({ capabilities: envelope[META.capabilities], client: envelope[META.clientInfo] });

export function noteValidEnvelope(envelope: PlainObject): void {
  validEnvelopes.set(envelopeKey(envelope), true);
}
