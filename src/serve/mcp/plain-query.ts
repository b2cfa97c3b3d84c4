import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { splitReference } from '../../base/glob.ts';
import { textOf } from '../../workflow/tools/tool-result.ts';
import { onClosed, sendError, sendJson } from '../http/replies.ts';
import type { Exchange } from './exchange.ts';
import { needsCredential } from './refusals.ts';

export type QueryAnswerer = (exchange: Exchange, query: string, cancellation: Cancellation) => Promise<string>;

/** An object with no part of JSON-RPC in it can only have been meant as a plain query. */
export const isPlainQuery = (body: unknown): body is PlainObject =>
  isPlainObject(body) && body.jsonrpc === undefined && body.method === undefined && body.id === undefined;

/** Answers `{"query": "…"}` with `{"result": "…"}` or `{"error": "…"}`. */
export async function answerPlainQuery(
  exchange: Exchange,
  { query }: PlainObject,
  askChat: QueryAnswerer,
): Promise<void> {
  const { shared, response, identity } = exchange;
  const cancellation = new Cancellation();
  onClosed(response, () => cancellation.cancel(new PatchbayError('cancelled', 'The client left.')));
  try {
    const reference = shared.runtime.settings.query;
    if (!reference && !identity.role) throw needsCredential();
    if (typeof query !== 'string' || (!reference && query.trim() === ''))
      throw new PatchbayError('invalid_request', 'Invalid query');
    const result = reference
      ? await askTool(exchange, reference, query, cancellation)
      : await askChat(exchange, query, cancellation);
    sendJson(response, 200, { result });
  } catch (error) {
    if (!(error instanceof PatchbayError)) throw error;
    sendError(response, error, { error: error.message });
  }
}

async function askTool(
  { shared, identity, request, allowance }: Exchange,
  reference: string,
  query: string,
  cancellation: Cancellation,
): Promise<string> {
  const { catalog, tools } = shared.runtime;
  const [id, name] = splitReference(reference);
  await catalog.endpoint(id)?.ready();
  const entry = catalog.endpoint(id)?.entries.find(name);
  if (!entry) {
    throw new PatchbayError(
      'service_unavailable',
      `"query" in patchbay.yaml names ${reference}, which is not being served. See "patchbay check".`,
    );
  }
  if (!entry.usableBy(identity))
    throw identity.role ? new PatchbayError('forbidden', 'This key may not ask plain queries.') : needsCredential();
  const args = { query };
  const { result, error } = await tools.callTarget(
    { entry, args },
    { args, identity, client: { via: 'query' }, headers: request.headers, allowance, cancellation, fullResult: true },
  );
  if (error) throw error;
  return textOf(result);
}
