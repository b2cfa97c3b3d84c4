import type { ServerSettings } from '../workflow/definition/server-schema.ts';

export interface CacheHint {
  ttlMs: number;
  cacheScope: 'public' | 'private';
}

/** The `clientCache` of a server or a resource, in the protocol's words. */
export function cacheHint(
  settings: Pick<ServerSettings, 'clientCache' | 'service'> | undefined,
): CacheHint | undefined {
  const cache = settings?.clientCache;
  if (typeof cache === 'number') return { ttlMs: cache, cacheScope: 'private' };
  // A personal service lists each caller's own resources.
  const isShared = cache?.shared && !settings?.service?.personal;
  return cache && { ttlMs: cache.for, cacheScope: isShared ? 'public' : 'private' };
}
