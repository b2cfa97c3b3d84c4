import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useRef, useState } from 'react';
import { api } from '../api/client.ts';
import { queryClient } from '../api/hooks.ts';
import { useIsUnreachable } from '../session/use-session.ts';
import { type Filters, toRunQuery } from './run-filters.tsx';
import { firstList, isSearching, PAGE_SIZE, type ReadPage, type RunList, withNewest, withOlder } from './run-list.ts';

const LIVE_MS = 1500;
const COUNT_MS = 3000;

/** Each fetch takes the list a step on: further back while it is short, and up to date while it is live. */
export function useRunList(filters: Filters, wantsLive: boolean, kept: RunList | undefined) {
  const queryKey = ['GET /api/runs', 'list', filters];
  const [firstFilters] = useState(filters);
  const isUnreachable = useIsUnreachable();
  const refreshedAt = useRef(0);
  const query = useQuery({
    queryKey,
    async queryFn({ signal }) {
      const filter = toRunQuery(filters);
      const read: ReadPage = (before) =>
        api('GET /api/runs', { query: { ...filter, before, limit: PAGE_SIZE } }, signal);
      let list = queryClient.getQueryData<RunList>(queryKey);
      const isDue = !list || !isSearching(list) || performance.now() - refreshedAt.current > LIVE_MS;
      if (!list || (wantsLive && !list.held && isDue)) {
        list = await (list ? withNewest(list, read, filter?.since) : firstList(read));
        refreshedAt.current = performance.now();
        return list;
      }
      return isSearching(list) ? withOlder(list, read) : list;
    },
    initialData: () =>
      JSON.stringify(filters) === JSON.stringify(firstFilters) && refreshedAt.current === 0 ? kept : undefined,
    // The last filter's rows stand in only for the moment until these arrive.
    placeholderData: isUnreachable ? undefined : keepPreviousData,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state: { data, error } }) => {
      if (data && isSearching(data)) return error ? LIVE_MS : 1;
      return wantsLive && !data?.held && LIVE_MS;
    },
  });

  async function change(changes: (list: RunList) => Partial<RunList>): Promise<void> {
    await queryClient.cancelQueries({ queryKey });
    queryClient.setQueryData<RunList>(queryKey, (list) => list && { ...list, ...changes(list) });
  }

  return {
    query,
    isLive: wantsLive && !(query.data?.held && !query.isPlaceholderData),
    loadOlder: () => change(({ runs }) => ({ held: true, wanted: runs.length + PAGE_SIZE })),
    release: () => change(() => ({ held: false, wanted: PAGE_SIZE })),
  };
}

/** A list that has reached its end counts itself, so the figure and the rows agree. */
export function useRunCount(filters: Filters, list: RunList | undefined, isLive: boolean) {
  const { data } = useQuery({
    queryKey: ['GET /api/run-count', filters],
    queryFn: ({ signal }) => api('GET /api/run-count', { query: toRunQuery(filters) }, signal),
    enabled: !!list && list.next !== null && !isSearching(list),
    gcTime: 0,
    refetchOnWindowFocus: false,
    // The more there are, the more work it is to count them.
    refetchInterval: ({ state: { data } }) => isLive && !data?.more && Math.max(COUNT_MS, (data?.count ?? 0) / 2),
  });
  if (list?.next === null) return { count: list.runs.length, more: false };
  return list && data && { count: Math.max(data.count, list.runs.length), more: data.more };
}
