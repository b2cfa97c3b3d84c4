import type { Tool as ToolListing } from '@modelcontextprotocol/server';
import { estimateTokens, roughly } from '../../base/token-estimate.ts';
import { discoveryOf } from '../../catalog/discovery/entries.ts';
import type { ServerInPlace } from './finding.ts';

/** What a server adds to every request that a client makes to its model. */
export interface Cost {
  tools: number;
  /** How many tools a client is sent, with those that Patchbay adds, such as `get_run_result`. */
  listed: number;
  /** The server has `discovery: search` or `code`. */
  bySearch: boolean;
  /** An estimate: every model counts differently. */
  tokens: number;
  /** It has tools of a hosted service, which are known only while that runs and are not counted. */
  partial: boolean;
}

/** Of the parts of a listing that clients pass to their model. */
export const listingTokens = ({ name, description, inputSchema }: ToolListing): number =>
  estimateTokens(JSON.stringify({ name, description, inputSchema }));

export function costOf({ server, composition }: ServerInPlace): Cost {
  const { sources } = composition.of(server);
  const listings = composition.published(server).flatMap(({ unlisted, listing }) => (unlisted ? [] : listing));
  const tokens = listings.reduce(
    (sum, listing) => sum + listingTokens(listing),
    estimateTokens(server.instructions ?? ''),
  );
  return {
    tools: composition.offered(server).all.length,
    listed: listings.length,
    bySearch: !!discoveryOf(server),
    tokens: server.settings.disabled ? 0 : roughly(tokens),
    partial: [...sources].some(({ settings }) => settings.service && !settings.disabled),
  };
}
