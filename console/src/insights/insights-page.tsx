import { useQuery } from '@tanstack/react-query';
import { Lightbulb } from 'lucide-react';
import { FINDING_KINDS, type Insights } from '../../../src/calls/insights/types.ts';
import { api } from '../api/client.ts';
import { useApi } from '../api/hooks.ts';
import { useFormat } from '../i18n/format.ts';
import { useMessages as useRunMessages } from '../runs/messages.ts';
import { CustomRange, nameOptions, periodOf, toPeriod } from '../runs/run-filters.tsx';
import { Card, Page } from '../ui/page.tsx';
import { Select } from '../ui/select.tsx';
import { EmptyState, Loaded, Notice } from '../ui/states.tsx';
import { useQueryState } from '../ui/use-query-state.ts';
import { FindingList } from './finding-list.tsx';
import { useMessages } from './messages.ts';
import { ToolTable } from './tool-table.tsx';

const PARTIAL_REFRESH_MS = 500;

function Report({ insights }: { insights: Insights }) {
  const t = useMessages();
  const format = useFormat();
  const { calls, callers, errors, resultTokens } = insights.totals;
  const isTried = insights.findings.some(({ count }) => count > 0);
  const { partial } = insights;
  if (calls === 0 && !isTried && !partial)
    return <EmptyState icon={Lightbulb} title={t.empty} description={t.emptyHint} />;
  const totals = [
    [t.calls, format.number(calls)],
    [t.callers, format.number(callers)],
    [t.errorRate, format.percent(calls && errors / calls)],
    [t.resultTokens, format.compact(resultTokens)],
  ];
  return (
    <div className="mx-auto flex w-full max-w-7xl flex-col gap-5 p-3 sm:p-5">
      {partial && <Notice>{t.partial(format.number(partial.read), format.number(partial.records))}</Notice>}
      <dl className="grid grid-cols-2 gap-3 sm:grid-cols-4">
        {totals.map(([label, figure]) => (
          <Card key={label} className="px-4 py-3">
            <dt className="text-muted text-xs">{label}</dt>
            <dd className="font-semibold text-xl tabular-nums">{figure}</dd>
          </Card>
        ))}
      </dl>
      <section>
        <h2 className="mb-2 font-semibold text-base">{t.tools}</h2>
        <ToolTable insights={insights} />
      </section>
      <section>
        <h2 className="mb-2 font-semibold text-base">{t.findings}</h2>
        {insights.findings.length === 0 && !partial && <p className="text-muted">{t.noFindings}</p>}
        <div className="gap-3 xl:columns-2">
          {FINDING_KINDS.map((kind) => (
            <FindingList key={kind} kind={kind} insights={insights} />
          ))}
        </div>
      </section>
    </div>
  );
}

export default function InsightsPage() {
  const t = useMessages();
  const runText = useRunMessages();
  const [filters, update] = useQueryState('server', 'period', 'from', 'to');
  const { server } = filters;
  const period = periodOf(filters);
  const servers = Object.keys(useApi('GET /api/tools', {}).data ?? {});
  const query = useQuery({
    queryKey: ['GET /api/insights', filters],
    queryFn: ({ signal }) => api('GET /api/insights', { query: { server, ...toPeriod(filters) } }, signal),
    // Each report sums up more of the records.
    refetchInterval: ({ state }) => (state.data?.partial ? PARTIAL_REFRESH_MS : false),
  });
  const toolbar = (
    <>
      <Select
        label={runText.server}
        className="w-auto max-w-44"
        value={server}
        onChange={(chosen) => update({ server: chosen })}
        options={nameOptions(runText.allServers, servers, server)}
      />
      <Select
        label={runText.time}
        className="w-auto max-w-44"
        value={period}
        onChange={(chosen) => update({ period: chosen, from: '', to: '' })}
        options={Object.entries(t.periods).map(([value, label]) => ({ value, label }))}
      />
      {period === 'custom' && <CustomRange range={filters} onChange={update} />}
    </>
  );
  return (
    <Page title={t.title} toolbar={toolbar}>
      <Loaded query={query}>{(insights) => <Report insights={insights} />}</Loaded>
    </Page>
  );
}
