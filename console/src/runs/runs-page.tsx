import { Activity, SearchX } from 'lucide-react';
import { useState } from 'react';
import { useFormat } from '../i18n/format.ts';
import { useIsUnreachable } from '../session/use-session.ts';
import { Badge } from '../ui/badge.tsx';
import { Button, LinkButton } from '../ui/button.tsx';
import { Switch } from '../ui/field.tsx';
import { Page } from '../ui/page.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { useKeptPlace, usePlaceKeeper } from './list-place.ts';
import { useMessages } from './messages.ts';
import { RunFilters, useFilters } from './run-filters.tsx';
import { isSearching } from './run-list.ts';
import { RunTable } from './run-table.tsx';
import { useRunCount, useRunList } from './use-run-list.ts';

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
  const format = useFormat();
  const { filters } = useFilters();
  const place = useKeptPlace();
  const [wantsLive, setWantsLive] = useState(place?.wantsLive ?? true);
  const { query, isLive, loadOlder, release } = useRunList(filters, wantsLive, place?.list);
  const scroller = usePlaceKeeper(place, { list: query.data, wantsLive });
  const total = useRunCount(filters, query.isPlaceholderData ? undefined : query.data, isLive);
  const isUnreachable = useIsUnreachable();
  function setLive(live: boolean): void {
    setWantsLive(live);
    if (!live) return;
    scroller.current?.scrollTo({ top: 0 });
    void release();
  }
  const count = total && (total.more ? t.atLeast : t.count)(format.number(total.count), total.count === 1);
  return (
    <Page
      title={t.title}
      badges={count && <Badge>{count}</Badge>}
      actions={<Switch label={t.live} checked={isLive && !isUnreachable} disabled={isUnreachable} onChange={setLive} />}
      toolbar={<RunFilters />}
    >
      <div ref={scroller} className="relative flex min-h-0 flex-1 flex-col overflow-auto">
        <Loaded query={query}>
          {(list) => (
            <>
              {list.runs.length > 0 && <RunTable runs={list.runs} />}
              {list.next === null ? (
                list.runs.length === 0 && <NoRuns />
              ) : (
                <Button
                  className="mx-auto my-4 shrink-0"
                  busy={isSearching(list) && !query.isError}
                  onClick={loadOlder}
                >
                  {isSearching(list) && !query.isError ? t.searching : t.older}
                </Button>
              )}
            </>
          )}
        </Loaded>
      </div>
    </Page>
  );
}
