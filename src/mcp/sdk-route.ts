import { toNodeHandler } from '@modelcontextprotocol/node';
import { classifyInboundRequest, createMcpHandler } from '@modelcontextprotocol/server';
import { isPlainObject } from '../base/plain-object.ts';
import { bindServer } from './bind-server.ts';
import { type Exchange, headerOf } from './exchange.ts';
import { answerLegacyPost } from './legacy-post.ts';
import { watchLists } from './list-changes.ts';

/** Answers any POST that the direct route did not. */
export async function answerWithSdk(exchange: Exchange, body: unknown): Promise<void> {
  const { kind } = classifyInboundRequest({
    httpMethod: 'POST',
    protocolVersionHeader: headerOf(exchange, 'mcp-protocol-version'),
    mcpMethodHeader: headerOf(exchange, 'mcp-method'),
    mcpNameHeader: headerOf(exchange, 'mcp-name'),
    body,
  });
  if (kind === 'legacy') return answerLegacyPost(exchange, body);

  const { shared, request, response, id, identity } = exchange;
  const { runtime, envelopes, streams } = shared;
  const handler = createMcpHandler(
    () =>
      bindServer({
        runtime,
        id,
        identity,
        via: 'http',
        rawRequest: () => body,
        onEnvelope: (envelope) => envelopes.add(envelope),
      }),
    { legacy: 'reject' },
  );
  const serve = (): Promise<void> =>
    toNodeHandler(handler, { maxRequestBodySize: runtime.limits.requestBody })(request, response, body);
  if (!isPlainObject(body) || body.method !== 'subscriptions/listen') return serve();
  streams.add(exchange, () => void handler.close());
  await serve().finally(watchLists(runtime.catalog, id, (list) => handler.notify[`${list}Changed`]()));
}
