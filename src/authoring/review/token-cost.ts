import { estimateTokens, roughly } from '../../base/token-estimate.ts';
import type { ServerInPlace } from './finding.ts';

/** What a server adds to every request that a client makes to its model. */
export interface Cost {
  tools: number;
  /** How many tools a client is sent, with those that Patchbay adds, such as `get_run_result`. */
  listed: number;
  /** The server has `discovery: search`. */
  bySearch: boolean;
  /** An estimate: every model counts differently. */
  tokens: number;
  /** It has tools of a hosted service, which are known only while that runs and are not counted. */
  partial: boolean;
}

export function costOf({ server, composition }: ServerInPlace): Cost {
  const { index, sources } = composition.of(server);
  const listings = composition.published(server).flatMap(({ unlisted, listing }) => (unlisted ? [] : listing));
  const text = listings.map(({ name, description, inputSchema }) => JSON.stringify({ name, description, inputSchema }));
  return {
    tools: index.all.length,
    listed: listings.length,
    bySearch: server.settings.discovery === 'search',
    tokens: server.settings.disabled ? 0 : roughly(estimateTokens(text.join('') + (server.instructions ?? ''))),
    partial: [...sources].some(({ settings }) => settings.service && !settings.disabled),
  };
}
