import { Link } from 'react-router';
import type { Insights } from '../../../src/calls/insights/types.ts';
import { useFormat } from '../i18n/format.ts';
import { Button } from '../ui/button.tsx';
import { cn } from '../ui/cn.ts';
import { Card } from '../ui/page.tsx';
import { Cell, Row, rowLinkClass, Table } from '../ui/table.tsx';
import { useVisitFlag } from '../ui/visit-memory.ts';
import { useMessages } from './messages.ts';

const FIRST_SHOWN = 10;
const HIGH_ERROR_RATE = 0.05;
const FIGURE = 'text-right tabular-nums';

/** Each row leads to its tool's runs in the same period. */
export function ToolTable({ insights: { tools, since, until } }: { insights: Insights }) {
  const t = useMessages();
  const format = useFormat();
  const [showsAll, setShowsAll] = useVisitFlag('tools');
  const called = tools.filter(({ calls }) => calls > 0);
  const shown = showsAll ? tools : called.slice(0, FIRST_SHOWN);
  const time = (ms: number | null) => (ms === null ? '–' : format.duration(ms));
  const tokens = (count: number | null) => (count === null ? '–' : format.compact(count));
  // A phone shows the first two without scrolling.
  const figures = [t.calls, t.errorRate, t.callers, 'p50', 'p95', t.description, t.meanResult, t.resultTokens];
  const columns = [
    { label: t.tool, className: 'w-40 sm:w-[20%]' },
    ...figures.map((label) => ({ label, className: cn(FIGURE, 'whitespace-nowrap') })),
  ];
  return (
    <>
      <Card className="overflow-x-auto">
        <Table label={t.tools} columns={columns} className="-mb-px min-w-4xl">
          {shown.map(({ server, tool, ...row }) => (
            <Row key={`${server}/${tool}`}>
              <Cell className="wrap-anywhere whitespace-normal py-1">
                <Link
                  className={rowLinkClass}
                  to={`/runs?${new URLSearchParams({ server, tool, from: since, to: until })}`}
                >
                  <span className="font-normal text-muted">{server}/</span>
                  <wbr />
                  {tool}
                </Link>
              </Cell>
              <Cell className={FIGURE}>{format.number(row.calls)}</Cell>
              <Cell className={cn(FIGURE, row.errorRate >= HIGH_ERROR_RATE && 'font-medium text-danger')}>
                {row.calls > 0 ? format.percent(row.errorRate) : '–'}
              </Cell>
              <Cell className={FIGURE}>{format.number(row.callers)}</Cell>
              <Cell className={FIGURE}>{time(row.p50Ms)}</Cell>
              <Cell className={FIGURE}>{time(row.p95Ms)}</Cell>
              <Cell className={FIGURE}>{tokens(row.descriptionTokens)}</Cell>
              <Cell className={FIGURE}>{tokens(row.meanResultTokens)}</Cell>
              <Cell className={FIGURE}>{tokens(row.resultTokens)}</Cell>
            </Row>
          ))}
        </Table>
      </Card>
      <div className="mt-2 flex flex-wrap items-center justify-between gap-2">
        <p className="text-muted text-xs">{t.tokensHint}</p>
        {shown.length < tools.length && (
          <Button variant="ghost" size="sm" onClick={() => setShowsAll(true)}>
            {t.showAll(format.number(tools.length))}
          </Button>
        )}
      </div>
    </>
  );
}
