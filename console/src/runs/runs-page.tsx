import { type InfiniteData, keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { Activity, SearchX } from 'lucide-react';
import { useEffect, useState } from 'react';
import { useLocation } from 'react-router';
import { api } from '../api/client.ts';
import { queryClient } from '../api/hooks.ts';
import { Button, LinkButton } from '../ui/button.tsx';
import { Switch } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { listAddress } from './list-address.ts';
import { useMessages } from './messages.ts';
import { type Filters, RunFilters, toRunQuery, useFilters } from './run-filters.tsx';
import { RunTable } from './run-table.tsx';

const PAGE_SIZE = 50;
const LIVE_MS = 1500;

/** The newest page stays live. Reading further back pauses it, so that rows hold still and old pages are not re-read. */
function useRuns(filters: Filters) {
  const [wantsLive, setWantsLive] = useState(true);
  const queryKey = ['GET /api/runs', 'pages', filters];
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) =>
      api('GET /api/runs', { query: { ...toRunQuery(filters), before: pageParam, limit: PAGE_SIZE } }, signal),
    initialPageParam: '',
    getNextPageParam: (page) => page.next,
    placeholderData: keepPreviousData,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchInterval: ({ state }) => wantsLive && state.data?.pages.length === 1 && LIVE_MS,
  });
  const pages = query.data?.pages ?? [];
  const runs = pages.flatMap((page) => page.runs);

  // The server answers a search early, with what it has found so far and where to go on from.
  const isSearching =
    query.hasNextPage && !query.isError && (pages.at(-1)?.runs.length === 0 || runs.length < PAGE_SIZE);
  const { isFetching, fetchNextPage } = query;
  // Each new page, even an empty one, asks for the next.
  useEffect(() => {
    if (isSearching && !isFetching) void fetchNextPage();
  }, [isSearching, isFetching, fetchNextPage, pages.length]);

  function setLive(live: boolean): void {
    setWantsLive(live);
    if (!live) return;
    queryClient.setQueryData<InfiniteData<unknown>>(
      queryKey,
      (data) => data && { pages: data.pages.slice(0, 1), pageParams: [''] },
    );
    void query.refetch();
  }

  return { query, runs, isSearching, isLive: wantsLive && pages.length <= 1, setLive };
}

function NoRuns() {
  const t = useMessages();
  const { isFiltered, clear } = useFilters();
  return isFiltered ? (
    <EmptyState icon={SearchX} title={t.noMatch} description={t.noMatchHint}>
      <Button onClick={clear}>{t.clear}</Button>
    </EmptyState>
  ) : (
    <EmptyState icon={Activity} title={t.empty} description={t.emptyHint}>
      <LinkButton to="/">{t.emptyAction}</LinkButton>
    </EmptyState>
  );
}

export default function RunsPage() {
  const t = useMessages();
  const { query, runs, isSearching, isLive, setLive } = useRuns(useFilters().filters);
  const { search } = useLocation();
  useEffect(() => {
    listAddress.current = `/runs${search}`;
  }, [search]);
  return (
    <Page
      title={t.title}
      actions={<Switch label={t.live} checked={isLive} onChange={setLive} />}
      toolbar={<RunFilters />}
    >
      <Loaded query={query}>
        {() => (
          <>
            {runs.length > 0 && <RunTable runs={runs} />}
            {query.hasNextPage ? (
              <Button
                className="mx-auto my-4"
                busy={isSearching || query.isFetchingNextPage}
                onClick={() => query.fetchNextPage()}
              >
                {isSearching ? t.searching : t.older}
              </Button>
            ) : (
              runs.length === 0 && <NoRuns />
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
