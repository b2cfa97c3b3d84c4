import { memo, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { ApiResult } from '../api/types.ts';
import { SmallBars, SmallLine } from '../charts/small-charts.tsx';
import { IndexStatus } from '../documents/index-status.tsx';
import { useFormat } from '../i18n/format.ts';
import { useServerMessages } from '../i18n/server-messages.ts';
import { Badge } from '../ui/badge.tsx';
import { cn } from '../ui/cn.ts';
import { CopyButton } from '../ui/copy-button.tsx';
import { Cell, Row, rowLinkClass } from '../ui/table.tsx';
import { Tooltip } from '../ui/tooltip.tsx';
import { HealthBadge } from './health-badge.tsx';
import { useMessages } from './messages.ts';
import { ServerActions } from './server-actions.tsx';
import type { Server } from './use-servers.ts';

type Hours = ApiResult<'GET /api/activity'>[string];

interface MeasureProps {
  to: string;
  figure: string;
  className: string;
  /** Hides the column in a window that is too narrow for it. */
  narrow?: string;
  children: ReactNode;
}

function Measure({ to, figure, className, narrow = 'max-md:hidden', children }: MeasureProps) {
  return (
    <Cell className={cn('px-1.5', narrow)}>
      <Link
        to={to}
        className={cn(
          'relative flex w-fit flex-col gap-0.5 rounded-md px-1.5 py-1 tabular-nums hover:bg-hover',
          className,
        )}
      >
        <span className="text-xs">{figure}</span>
        {children}
      </Link>
    </Cell>
  );
}

function Measures({ id, hours }: { id: string; hours: Hours }) {
  const t = useMessages();
  const format = useFormat();
  const calls = hours.map((hour) => hour.calls);
  const errors = hours.map((hour) => hour.errors);
  const medians = hours.map((hour) => hour.medianMs);
  const total = (counts: number[]) => counts.reduce((sum, count) => sum + count, 0);
  const latest = medians.findLast((median) => median !== null);
  const runs = `/runs?${new URLSearchParams({ server: id, period: 'custom', from: hours[0]?.since ?? '' })}`;
  return (
    <>
      <Measure to={runs} figure={format.compact(total(calls))} className={total(calls) ? 'font-medium' : 'text-muted'}>
        <SmallBars label={t.callsChart} values={calls} className="text-accent" />
      </Measure>
      <Measure
        to={`${runs}&status=error,interrupted`}
        figure={format.compact(total(errors))}
        className={total(errors) ? 'font-medium text-danger' : 'text-muted'}
      >
        <SmallBars label={t.errorsChart} values={errors} />
      </Measure>
      <Measure
        to={runs}
        narrow="max-xl:hidden"
        figure={latest === undefined ? '—' : format.duration(latest)}
        className={latest === undefined ? 'text-muted' : 'font-medium'}
      >
        <SmallLine label={t.latencyChart} values={medians} className="text-info" />
      </Measure>
    </>
  );
}

export const ServerRow = memo(function ServerRow({ server, hours }: { server: Server; hours: Hours | undefined }) {
  const t = useMessages();
  const said = useServerMessages();
  const { id, health } = server;
  const isBroken = server.problems.some((problem) => problem.severity === 'error');
  const trouble = health.status !== 'healthy' && health.lastError?.slice(0, 600);
  return (
    <Row>
      <Cell className="h-17 py-2">
        <div className="flex items-center gap-x-2 max-sm:flex-wrap">
          <Link
            to={server.kind !== 'code' ? `/servers/${id}` : `/runs?server=${id}`}
            className={cn(rowLinkClass, 'truncate text-base')}
          >
            {server.name}
          </Link>
          <span className="shrink-0 text-muted text-xs">{t.tools(server.tools)}</span>
          {server.kind === 'service' && <Badge>{t.service}</Badge>}
          {server.access === 'public' && <Badge tone="info">{t.public}</Badge>}
          {isBroken && <Badge tone="danger">{t.broken}</Badge>}
        </div>
        <div className="relative flex h-6 w-fit max-w-full items-center">
          <span className="truncate font-mono text-muted text-xs">{server.url}</span>
          <CopyButton text={server.url} label={t.copyAddress} className="ml-0.5 size-6" />
        </div>
        {server.hasDocuments && <IndexStatus id={id} name={server.name} />}
        {trouble && (
          <Tooltip content={trouble}>
            <Link
              to={server.kind === 'service' && !isBroken ? `/services/${id}` : `/servers/${id}`}
              className={cn(
                'relative block truncate py-1 text-xs max-sm:whitespace-normal',
                health.status === 'down' ? 'text-danger' : 'text-warn',
              )}
            >
              {/* The line has little room, and the tooltip gives the place. */}
              {said.text(trouble.replace(/^\S+:\d+:\d+: error: /, ''))}
            </Link>
          </Tooltip>
        )}
      </Cell>
      <Cell className="max-sm:px-0">
        <HealthBadge status={health.status} />
      </Cell>
      {hours ? (
        <Measures id={id} hours={hours} />
      ) : (
        <>
          <Cell colSpan={2} className="max-md:hidden" />
          <Cell className="max-xl:hidden" />
        </>
      )}
      <Cell>
        <ServerActions server={server} size="sm" />
      </Cell>
    </Row>
  );
});
