import { localIdentity } from '../../access/identity.ts';
import { PatchbayError } from '../../base/errors.ts';
import { estimateTokens } from '../../base/token-estimate.ts';
import { discoveryOf } from '../../catalog/discovery/entries.ts';
import type { Endpoint } from '../../catalog/endpoint.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { textOf } from '../../workflow/tools/tool-result.ts';
import { listingTokens } from './token-cost.ts';

async function startedEndpoint({ catalog }: Runtime, id: string | undefined): Promise<Endpoint> {
  const ids = id === undefined ? [...catalog.servers.keys()] : [id];
  await Promise.all(ids.map((one) => catalog.endpoint(one)?.ready()));
  return catalog.endpoint(id) as Endpoint;
}

/** What a client lists at a server's address, or at `/mcp`, for a caller who may use all but the admin's own tools. */
export async function listingView(runtime: Runtime, id: string | undefined) {
  const endpoint = await startedEndpoint(runtime, id);
  const identity = localIdentity();
  const entries = endpoint.entries.all.filter(
    (entry) => entry.usableBy(identity) && (id !== undefined || entry.server.access !== 'admin'),
  );
  const tools = entries.flatMap(({ listing, unlisted }) =>
    unlisted ? [] : { ...listing, tokens: listingTokens(listing) },
  );
  const instructions = endpoint.server?.instructions;
  return {
    instructions,
    tools,
    unlisted: entries.length - tools.length,
    unavailable: endpoint.sources
      .filter((server) => ['down', 'starting'].includes(server.health().status))
      .map(({ id }) => id),
    tokens: tools.reduce((sum, { tokens }) => sum + tokens, estimateTokens(instructions ?? '')),
  };
}

export async function searchView(runtime: Runtime, id: string | undefined, query: string) {
  const { server } = await startedEndpoint(runtime, id);
  if (!server || !discoveryOf(server))
    throw new PatchbayError(
      'invalid_request',
      '--search needs the id of a server with "discovery: search" or "discovery: code".',
    );
  const call = { args: { query }, identity: localIdentity(), client: { via: 'cli' as const } };
  const { result, error } = await runtime.tools.call(id, 'search_tools', call);
  if (error) throw error;
  return { text: textOf(result), tokens: estimateTokens(textOf(result)) };
}
