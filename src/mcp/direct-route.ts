import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import type { Endpoint, Target } from '../catalog/endpoint.ts';
import type { JsonBody } from '../http/json-body.ts';
import { sendJsonText } from '../http/replies.ts';
import { type DirectRequest, recognise } from './direct-request.ts';
import type { Exchange } from './exchange.ts';
import { forLegacyClient, hasWrappedOutput, META, serverInfo } from './wire.ts';

// The SDK builds a server for each request, which costs ten times what a whole small call does. This route answers the
// requests that carry the load, and a differential test holds it to the SDK's answers.

const serialisedLists = new WeakMap<ToolListing[], { json: string; wrapped: boolean }>();
const modernEndings = new WeakMap<Endpoint, string>();

/** Gives `undefined`, having done nothing, for a request that needs the SDK. */
export function answerDirectly(exchange: Exchange, body: JsonBody): Promise<void> | undefined {
  const request = recognise(exchange, body.value);
  if (!request) return undefined;
  if (request.name === undefined) return listTools(exchange, request);
  const target = exchange.endpoint.resolve(request.name, request.args, exchange.identity);
  if (!target || (target.entry.tool.talksBack && request.wantsProgress)) return undefined;
  return callTool(exchange, request, target, body);
}

async function callTool(exchange: Exchange, request: DirectRequest, target: Target, body: JsonBody): Promise<void> {
  const { response, identity, shared, endpoint } = exchange;
  const { session, client, args } = request;
  const cancellation = new Cancellation();
  const cancel = (): void => cancellation.cancel(new PatchbayError('cancelled', 'The client cancelled the call.'));
  // With a session, a lost connection is not a cancellation: the client sends one if it means it.
  const untrack = session ? shared.sessions.track(session, request.id, cancel) : undefined;
  if (!session) response.on('close', cancel);
  const call = { args, identity, client, request: body.value, requestJson: body.text, cancellation };
  const { result, status } = await shared.runtime.tools.callTarget(target, call);
  if (untrack) untrack();
  else response.off('close', cancel);

  if (status === 'cancelled' && cancellation.reason?.code === 'cancelled' && session) response.writeHead(202).end();
  else if (!request.modern) {
    const listing = target.args === args ? target.entry.listing : undefined;
    reply(exchange, request, JSON.stringify(forLegacyClient(result, listing)));
  } else if (result._meta) {
    const _meta = { [META.serverInfo]: serverInfo(endpoint), ...result._meta };
    reply(exchange, request, JSON.stringify({ ...result, resultType: 'complete', _meta }));
  } else reply(exchange, request, JSON.stringify(result).slice(0, -1) + modernEnding(endpoint));
}

function listTools(exchange: Exchange, request: DirectRequest): Promise<void> | undefined {
  const { endpoint, identity } = exchange;
  if (endpoint.ready() && endpoint.server) return undefined;
  const tools = endpoint.listTools(identity);
  const list = serialisedLists.get(tools) ?? { json: JSON.stringify(tools), wrapped: tools.some(hasWrappedOutput) };
  serialisedLists.set(tools, list);
  if (list.wrapped && !request.modern) return undefined;
  const ending = request.modern ? `,"ttlMs":0,"cacheScope":"private"${modernEnding(endpoint)}` : '}';
  reply(exchange, request, `{"tools":${list.json}${ending}`);
  return Promise.resolve();
}

function modernEnding(endpoint: Endpoint): string {
  let ending = modernEndings.get(endpoint);
  if (ending === undefined) {
    ending = `,"resultType":"complete","_meta":${JSON.stringify({ [META.serverInfo]: serverInfo(endpoint) })}}`;
    modernEndings.set(endpoint, ending);
  }
  return ending;
}

function reply({ response }: Exchange, { id }: DirectRequest, resultJson: string): void {
  sendJsonText(response, 200, `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${resultJson}}`);
}
