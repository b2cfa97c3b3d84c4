import {
  MutationCache,
  QueryCache,
  QueryClient,
  type UseQueryOptions,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { toast } from 'sonner';
import { ApiError, api } from './client.ts';
import type { ApiInput, ApiKey, ApiResult } from './types.ts';

/** The shell learns from the session whether someone is signed out or the server is away, so it is asked again. */
function recheckSession(error: Error, route?: unknown): void {
  const isTelling = !(error instanceof ApiError) || error.code === 'unauthorized';
  if (isTelling && route !== 'GET /api/session') void refresh('GET /api/session');
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: (error, query) => recheckSession(error, query.queryKey[0]) }),
  mutationCache: new MutationCache({ onError: (error) => recheckSession(error) }),
  defaultOptions: {
    // The server is often on this machine, so being offline says nothing about reaching it.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 2 && !(error instanceof ApiError) },
    mutations: { networkMode: 'always' },
  },
});

/** Fetches these routes again, whatever their input. */
export async function refresh(...keys: ApiKey[]): Promise<void> {
  await Promise.all(keys.map((key) => queryClient.invalidateQueries({ queryKey: [key] })));
}

export function useApi<Key extends ApiKey>(
  key: Key,
  input: ApiInput<Key>,
  options?: Omit<UseQueryOptions<ApiResult<Key>>, 'queryKey' | 'queryFn'>,
) {
  return useQuery<ApiResult<Key>>({
    queryKey: [key, input],
    queryFn: ({ signal }) => api(key, input, signal),
    ...options,
  });
}

interface ActionOptions<Key extends ApiKey> {
  /** Routes whose answers this action changes. */
  refresh?: ApiKey[];
  onSuccess?(result: ApiResult<Key>, input: ApiInput<Key>): void;
  /** A failure is shown as a toast, unless the view shows `error` itself. */
  inlineError?: boolean;
}

export function useAction<Key extends ApiKey>(key: Key, options: ActionOptions<Key> = {}) {
  return useMutation<ApiResult<Key>, Error, ApiInput<Key>>({
    mutationFn: (input) => api(key, input),
    async onSuccess(result, input) {
      await refresh(...(options.refresh ?? []));
      options.onSuccess?.(result, input);
    },
    onError: (error) => options.inlineError || toast.error(error.message),
  });
}
