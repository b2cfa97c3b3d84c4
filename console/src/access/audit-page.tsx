import { useInfiniteQuery } from '@tanstack/react-query';
import { ScrollText } from 'lucide-react';
import type { AuditEntry, AuditTopic } from '../../../src/access/audit.ts';
import { api } from '../api/client.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Select } from '../ui/select.tsx';
import { EmptyState, Loaded } from '../ui/states.tsx';
import { Cell, Row, Table } from '../ui/table.tsx';
import { useQueryState } from '../ui/use-query-state.ts';
import { useMessages } from './audit-messages.ts';

const summaryOf = (details: AuditEntry['details']): string =>
  Object.entries(details)
    .map(([name, value]) => [name, [value].flat().join(', ')])
    .flatMap(([name, text]) => (text ? `${name}: ${text}` : []))
    .join(' · ');

function AuditRow({ entry: { at, actor, actorId, action, target, details } }: { entry: AuditEntry }) {
  const t = useMessages();
  const format = useFormat();
  return (
    <Row>
      <Cell className="text-muted tabular-nums max-sm:whitespace-normal" title={format.dateTime(at)}>
        {format.dayTime(at)}
      </Cell>
      <Cell className="max-lg:hidden" title={actorId}>
        {actor}
      </Cell>
      <Cell className="max-lg:wrap-anywhere max-lg:whitespace-normal max-lg:py-2">
        <span className="font-medium">{t.actions[action] ?? action}</span>
        <div className="lg:hidden">
          {target}
          <p className="text-muted text-xs">{`${t.who}: ${actor}`}</p>
          <p className="text-muted text-xs">{summaryOf(details)}</p>
        </div>
      </Cell>
      <Cell className="max-lg:hidden" title={target}>
        {target}
      </Cell>
      <Cell className="wrap-anywhere whitespace-normal py-2 text-muted text-xs max-lg:hidden">
        {summaryOf(details)}
      </Cell>
    </Row>
  );
}

export default function AuditPage() {
  const t = useMessages();
  const [{ topic }, update] = useQueryState('topic');
  const query = useInfiniteQuery({
    queryKey: ['GET /api/audit', topic],
    initialPageParam: '',
    queryFn: ({ pageParam, signal }) =>
      api('GET /api/audit', { query: { topic: topic as AuditTopic, before: pageParam } }, signal),
    getNextPageParam: (page) => page.next,
  });
  const columns = [
    { label: t.when, className: 'w-26 sm:w-42' },
    { label: t.who, className: 'max-lg:hidden' },
    { label: t.what, className: 'lg:w-44' },
    { label: t.target, className: 'max-lg:hidden' },
    { label: t.details, className: 'w-[28%] max-lg:hidden' },
  ];
  const topics = Object.entries(t.topics).map(([value, label]) => ({ value, label }));
  const filter = (
    <Select
      label={t.topic}
      className="w-40"
      value={topic}
      onChange={(chosen) => update({ topic: chosen })}
      options={[{ value: '', label: t.everything }, ...topics]}
    />
  );
  return (
    <Page title={t.title} actions={filter}>
      <Loaded query={query}>
        {({ pages }) =>
          pages[0]?.entries.length ? (
            <Table label={t.title} columns={columns} className="min-w-0">
              {pages.flatMap(({ entries }) => entries.map((entry) => <AuditRow key={entry.id} entry={entry} />))}
            </Table>
          ) : (
            <EmptyState icon={ScrollText} title={t.empty} description={t.emptyHint} />
          )
        }
      </Loaded>
      {query.hasNextPage && (
        <Button className="my-4 self-center" busy={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
          {t.older}
        </Button>
      )}
    </Page>
  );
}
