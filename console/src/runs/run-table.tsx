import { CornerDownRight } from 'lucide-react';
import { memo } from 'react';
import { Link } from 'react-router';
import type { RunSummary } from '../../../src/store/run-record.ts';
import { useFormat } from '../i18n/format.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
import { Badge } from '../ui/badge.tsx';
import { Cell, Row, rowLinkClass, Table } from '../ui/table.tsx';
import { useMessages } from './messages.ts';
import { callerName, clientName } from './run-names.ts';
import { RunStatusBadge, RunStatusIcon } from './run-status.tsx';

/** A row becomes a card: the status, the tool and the time, with the arguments under them. */
const ON_A_PHONE =
  'max-md:grid max-md:grid-cols-[1rem_minmax(0,1fr)_auto] max-md:items-center max-md:gap-x-2 max-md:border-b max-md:px-4 max-md:py-2 max-md:*:h-auto max-md:*:border-0 max-md:*:p-0!';

const RunRow = memo(function RunRow({ run }: { run: RunSummary }) {
  const t = useMessages();
  const format = useFormat();
  const said = useServerMessages();
  const isToday = new Date(run.startedAt).toDateString() === new Date().toDateString();
  return (
    <Row className={ON_A_PHONE}>
      <Cell className="h-13">
        <span className="max-md:hidden">
          <RunStatusBadge status={run.status} />
        </span>
        <span className="md:hidden">
          <RunStatusIcon status={run.status} />
        </span>
      </Cell>
      <Cell>
        <div className="flex items-center gap-1.5">
          {run.parent && <CornerDownRight role="img" aria-label={t.child} className="size-3.5 text-muted" />}
          <Link to={`/runs/${run.id}`} className={`${rowLinkClass} truncate`}>
            {run.tool || '—'}
          </Link>
          {run.debug && <Badge tone="accent">{t.debug}</Badge>}
        </div>
        <div className="truncate text-muted text-xs">
          {run.calledOn ? t.includedFrom(run.calledOn, run.server) : run.server}
          <span className="lg:hidden">{` · ${callerName(run)}`}</span>
        </div>
      </Cell>
      <Cell className="max-md:order-last max-md:col-span-2 max-md:col-start-2">
        <div className="truncate font-mono text-muted text-xs leading-5">{run.argsPreview}</div>
        {run.error && <div className="truncate text-danger text-xs">{said.error(run.error).slice(0, 300)}</div>}
      </Cell>
      <Cell className="max-lg:hidden">{callerName(run)}</Cell>
      <Cell className="text-muted max-xl:hidden">{clientName(run)}</Cell>
      <Cell className="text-right tabular-nums max-lg:hidden">
        {run.durationMs === null ? '—' : format.duration(run.durationMs)}
      </Cell>
      <Cell className="text-right text-muted tabular-nums max-md:text-xs">
        <time dateTime={run.startedAt}>{isToday ? format.time(run.startedAt) : format.dayTime(run.startedAt)}</time>
      </Cell>
    </Row>
  );
});

export function RunTable({ runs }: { runs: RunSummary[] }) {
  const t = useMessages();
  const columns = [
    { label: t.status, className: 'w-34' },
    { label: t.tool, className: 'w-[20%]' },
    { label: t.arguments },
    { label: t.caller, className: 'w-[10%] max-lg:hidden' },
    { label: t.client, className: 'w-[11%] max-xl:hidden' },
    { label: t.duration, className: 'w-22 text-right max-lg:hidden' },
    { label: t.started, className: 'w-37 text-right' },
  ];
  return (
    <Table
      label={t.title}
      columns={columns}
      className="min-w-0 max-md:block max-md:[&_tbody]:block max-md:[&_thead]:hidden"
    >
      {runs.map((run) => (
        <RunRow key={run.id} run={run} />
      ))}
    </Table>
  );
}
