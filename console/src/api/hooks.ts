import {
  MutationCache,
  QueryCache,
  QueryClient,
  type UseMutationOptions,
  type UseMutationResult,
  type UseQueryOptions,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { useRef } from 'react';
import { toast } from 'sonner';
import { noteAction } from '../ui/double-clicks.ts';
import { ApiError, api, UnreachableError } from './client.ts';
import type { ApiInput, ApiKey, ApiResult } from './types.ts';

/** A check that is under way is left to finish, or failures that keep coming would put off its answer for ever. */
export const recheckSession = (): void =>
  void queryClient.invalidateQueries({ queryKey: ['GET /api/session'] }, { cancelRefetch: false });

/** The shell learns from the session whether someone is signed out or the server is away, so it is asked again. */
function onFailure(error: Error, route?: unknown): void {
  const isTelling = !(error instanceof ApiError) || error.code === 'unauthorized';
  if (isTelling && route !== 'GET /api/session') recheckSession();
}

export const queryClient: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: (error, query) => onFailure(error, query.queryKey[0]) }),
  mutationCache: new MutationCache({ onError: (error) => onFailure(error) }),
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
    queryFn: ({ signal }) =>
      api(key, input, signal).catch((error) => {
        // Some reads are sent as a POST, but none can have changed anything.
        throw error instanceof UnreachableError ? new UnreachableError() : error;
      }),
    ...options,
  });
}

/** `useMutation` for what must happen once: asking for the same again while it is under way joins the first. */
export function useSingleMutation<Result, Input = void>(
  options: UseMutationOptions<Result, Error, Input>,
): UseMutationResult<Result, Error, Input> {
  const mutation = useMutation(options);
  const underWay = useRef(new Map<string, Promise<Result>>()).current;
  const mutateAsync: typeof mutation.mutateAsync = (...call) => {
    noteAction();
    const key = JSON.stringify(call[0]);
    const result = underWay.get(key) ?? mutation.mutateAsync(...call).finally(() => underWay.delete(key));
    underWay.set(key, result);
    return result;
  };
  // The failure is in `error`, as it is with the plain `mutate`.
  return { ...mutation, mutateAsync, mutate: (...call) => void mutateAsync(...call).catch(() => {}) };
}

interface ActionOptions<Key extends ApiKey> {
  /** Routes whose answers this action changes. */
  refresh?: ApiKey[];
  onSuccess?(result: ApiResult<Key>, input: ApiInput<Key>): void;
  /** A failure is shown as a toast, unless the view shows `error` itself. */
  inlineError?: boolean;
}

export function useAction<Key extends ApiKey>(key: Key, options: ActionOptions<Key> = {}) {
  return useSingleMutation<ApiResult<Key>, ApiInput<Key>>({
    mutationFn: (input) => api(key, input),
    async onSuccess(result, input) {
      await refresh(...(options.refresh ?? []));
      options.onSuccess?.(result, input);
    },
    onError(error) {
      if (options.inlineError) return;
      toast.error(error.message);
      // A refusal often means that the page is behind, as when another tab has done the same already.
      if (error instanceof ApiError) void refresh(...(options.refresh ?? []));
    },
  });
}
