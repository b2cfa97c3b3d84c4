import type { ServerSettings } from '../workflow/definition/server-schema.ts';

export interface CacheHint {
  ttlMs: number;
  cacheScope: 'public' | 'private';
}

/** The `clientCache` of a server or a resource, in the protocol's words. */
export function cacheHint(settings: Pick<ServerSettings, 'clientCache'> | undefined): CacheHint | undefined {
  const cache = settings?.clientCache;
  if (typeof cache === 'number') return { ttlMs: cache, cacheScope: 'private' };
  return cache && { ttlMs: cache.for, cacheScope: cache.shared ? 'public' : 'private' };
}
