import { useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';

export type Server = ApiResult<'GET /api/servers'>[number];

/** Every server, kept fresh, since files change on disk and services come and go. */
export const useServers = () => useApi('GET /api/servers', {}, { refetchInterval: 2000 });
