import { queryOptions, useQuery } from '@tanstack/react-query';
import { hasRole, type Role } from '../../../src/access/identity.ts';
import { api, UnreachableError } from '../api/client.ts';
import { queryClient, refresh } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { claimPage, forgetOwner } from './page-owner.ts';

type Session = ApiResult<'GET /api/session'>;
export type User = NonNullable<Session['user']>;

const CHECK_EVERY_MS = 3000;
/** A server that hangs, or a network that drops packets, gives no error by itself. */
const ANSWER_WITHIN_MS = 8000;

const sessionQuery = queryOptions({
  queryKey: ['GET /api/session', {}],
  async queryFn({ queryKey, signal }): Promise<Session> {
    const wasAway = Boolean(queryClient.getQueryState(queryKey)?.error);
    const deadline = AbortSignal.timeout(ANSWER_WITHIN_MS);
    const session = await api('GET /api/session', {}, AbortSignal.any([signal, deadline])).catch((error) => {
      throw deadline.aborted ? new UnreachableError() : error;
    });
    // The old page must never be drawn for the new person, so this waits for the reload.
    if (!claimPage(session.user)) return new Promise(() => {});
    if (wasAway) void queryClient.invalidateQueries({ predicate: (query) => query.queryKey[0] !== queryKey[0] });
    return session;
  },
  staleTime: Number.POSITIVE_INFINITY,
  retry: false,
  retryOnMount: false,
});

export const useSession = () => useQuery(sessionQuery);

/** For the top of a page: the session, asked for again and again to notice a new role or a server that has stopped. */
export const useWatchedSession = () =>
  useQuery({ ...sessionQuery, refetchInterval: CHECK_EVERY_MS, refetchOnWindowFocus: 'always' });

export function signedOut(): void {
  forgetOwner();
  void refresh('GET /api/session');
}

/** While this is true, nothing that was loaded earlier may be shown as the present state. */
export const useIsUnreachable = (): boolean => useSession().isError;

/** Whether the signed-in person has this role or a higher one. It only hides controls: the API decides. */
export function useCan(role: Role): boolean {
  const user = useSession().data?.user;
  return user ? hasRole(user, role) : false;
}
