import { hasRole, type Role } from '../../../src/access/identity.ts';
import { useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';

export type User = NonNullable<ApiResult<'GET /api/session'>['user']>;

export const useSession = () =>
  useApi(
    'GET /api/session',
    {},
    { staleTime: 60_000, retryOnMount: false, refetchInterval: ({ state }) => state.status === 'error' && 2000 },
  );

/** Whether the signed-in person has this role or a higher one. It only hides controls: the API decides. */
export function useCan(role: Role): boolean {
  const user = useSession().data?.user;
  return user ? hasRole(user, role) : false;
}
