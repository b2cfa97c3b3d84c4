import type { ServerSettings } from '../workflow/definition/server-schema.ts';
import type { Endpoint } from './endpoint.ts';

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

/** A personal service lists each caller's own tools, also through a server that includes them. So does a guarded folder. */
export function listCacheHint({ server, sources, guards }: Endpoint): CacheHint | undefined {
  const hint = cacheHint(server?.settings);
  const varies = guards.length > 0 || sources.some(({ settings }) => settings.service?.personal);
  return hint && varies ? { ...hint, cacheScope: 'private' } : hint;
}
