import { CornerDownRight } from 'lucide-react';
import { memo } from 'react';
import { Link } from 'react-router';
import type { RunSummary } from '../../../src/store/run-record.ts';
import { useFormat } from '../i18n/format.ts';
import { Badge } from '../ui/badge.tsx';
import { Cell, Row, rowLinkClass, Table } from '../ui/table.tsx';
import { useMessages } from './messages.ts';
import { callerName, clientName } from './run-names.ts';
import { RunStatusBadge } from './run-status.tsx';

const RunRow = memo(function RunRow({ run }: { run: RunSummary }) {
  const t = useMessages();
  const format = useFormat();
  const isToday = new Date(run.startedAt).toDateString() === new Date().toDateString();
  return (
    <Row>
      <Cell className="h-13">
        <RunStatusBadge status={run.status} />
      </Cell>
      <Cell>
        <div className="flex items-center gap-1.5">
          {run.parent && <CornerDownRight role="img" aria-label={t.child} className="size-3.5 text-muted" />}
          <Link to={`/runs/${run.id}`} className={`${rowLinkClass} truncate`}>
            {run.tool || '—'}
          </Link>
          {run.debug && <Badge tone="accent">{t.debug}</Badge>}
        </div>
        <div className="truncate text-muted text-xs">{run.server}</div>
      </Cell>
      <Cell>
        <div className="truncate font-mono text-muted text-xs leading-5">{run.argsPreview}</div>
        {run.error && <div className="truncate text-danger text-xs">{run.error.message.slice(0, 300)}</div>}
      </Cell>
      <Cell>{callerName(run)}</Cell>
      <Cell className="text-muted">{clientName(run)}</Cell>
      <Cell className="text-right tabular-nums">{run.durationMs === null ? '—' : format.duration(run.durationMs)}</Cell>
      <Cell className="text-right text-muted tabular-nums">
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
    { label: t.caller, className: 'w-[10%]' },
    { label: t.client, className: 'w-[11%]' },
    { label: t.duration, className: 'w-22 text-right' },
    { label: t.started, className: 'w-37 text-right' },
  ];
  return (
    <Table label={t.title} columns={columns}>
      {runs.map((run) => (
        <RunRow key={run.id} run={run} />
      ))}
    </Table>
  );
}
