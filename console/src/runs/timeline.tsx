import { type ReactNode, useMemo, useState } from 'react';
import type { RunRecord, StepRecord } from '../../../src/store/run-record.ts';
import { useFormat } from '../i18n/format.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { cn } from '../ui/cn.ts';
import { useCommon } from '../ui/messages.ts';
import { useMessages } from './messages.ts';
import { RunStatusIcon, STATUS_LOOKS } from './run-status.tsx';

const PAGE = 200;
const NEIGHBOURS = 3;

type Timed = Pick<StepRecord, 'status' | 'startedAt' | 'durationMs' | 'retries'>;

interface Span {
  start: number;
  length: number;
}

/** A bar for each attempt, with the pauses between them left empty. */
function Bars({ timed, span }: { timed: Timed; span: Span }) {
  const start = Date.parse(timed.startedAt) - span.start;
  const end = timed.durationMs === null ? span.length : start + timed.durationMs;
  const bars: { from: number; to: number; status: Timed['status'] }[] = [];
  let from = start;
  for (const { durationMs, pauseMs } of timed.retries ?? []) {
    bars.push({ from, to: from + durationMs, status: 'error' });
    from += durationMs + pauseMs;
  }
  if (timed.status !== 'skipped' && from <= end) bars.push({ from, to: end, status: timed.status });
  const percent = (ms: number) => `${(100 * Math.max(0, ms)) / span.length}%`;
  return (
    <span className="relative mr-1 h-2">
      {bars.map((bar) => (
        <span
          key={bar.from}
          className={cn('absolute h-full min-w-1 rounded-xs bg-current opacity-75', STATUS_LOOKS[bar.status].text)}
          style={{ left: percent(bar.from), width: percent(bar.to - bar.from) }}
        />
      ))}
    </span>
  );
}

const bringIntoView = (line: HTMLElement | null): void => void line?.scrollIntoView({ block: 'nearest' });

interface LineProps {
  timed: Timed;
  span: Span;
  depth: number;
  selected: boolean;
  onSelect(): void;
  children: ReactNode;
}

function Line({ timed, span, depth, selected, onSelect, children }: LineProps) {
  const format = useFormat();
  return (
    <li>
      <button
        type="button"
        ref={selected ? bringIntoView : undefined}
        aria-current={selected}
        onClick={onSelect}
        className="grid h-8 w-full grid-cols-[minmax(0,1fr)_minmax(0,0.9fr)_4rem] items-center gap-3 rounded-md px-2 text-left -outline-offset-2 hover:bg-subtle aria-[current=true]:bg-accent-soft"
      >
        <span className="flex items-center gap-2 overflow-hidden whitespace-nowrap" style={{ paddingLeft: depth * 14 }}>
          <RunStatusIcon status={timed.status} />
          {children}
        </span>
        <Bars timed={timed} span={span} />
        <span className="text-right text-muted text-xs tabular-nums">
          {timed.durationMs === null || timed.status === 'skipped' ? '—' : format.duration(timed.durationMs)}
        </span>
      </button>
    </li>
  );
}

function measure({ startedAt, durationMs, status, steps }: RunRecord) {
  const start = Date.parse(startedAt);
  const own = durationMs ?? (status === 'interrupted' ? 0 : Date.now() - start);
  const length = steps.reduce(
    (latest, step) => Math.max(latest, Date.parse(step.startedAt) - start + (step.durationMs ?? 0)),
    own,
  );
  const paths = new Set(steps.map((step) => step.path));
  const depthOf = (path: string) =>
    path.split('.').filter((_, index, parts) => paths.has(parts.slice(0, index + 1).join('.'))).length;
  return { span: { start, length: length || 1 }, depthOf };
}

export const stepName = ({ id, items }: StepRecord): string => id + (items ?? []).map((item) => `[${item}]`).join('');

interface TimelineProps {
  run: RunRecord;
  /** An index into the steps, or -1 for the call as a whole. */
  selected: number;
  onSelect(index: number): void;
}

export function Timeline({ run, selected, onSelect }: TimelineProps) {
  const t = useMessages();
  const common = useCommon();
  const [shown, setShown] = useState(PAGE);
  const { span, depthOf } = useMemo(() => measure(run), [run]);
  const entries = [...run.steps.entries()];
  // A step far down a long run comes with its neighbours, without everything before it.
  const aroundSelected =
    selected < shown ? [] : entries.slice(Math.max(shown, selected - NEIGHBOURS), selected + NEIGHBOURS + 1);
  const hidden = entries.length - shown - aroundSelected.length;
  const line = (index: number) => ({ span, selected: index === selected, onSelect: () => onSelect(index) });
  const stepLine = ([index, step]: [number, StepRecord]) => (
    <Line key={index} timed={step} depth={depthOf(step.path)} {...line(index)}>
      <span className="max-w-[80%] shrink-0 truncate font-medium">{stepName(step)}</span>
      {step.kind !== step.id && <span className="text-muted text-xs">{step.kind}</span>}
      {step.attempts > 1 && <Badge tone="warn">{t.attempts(step.attempts)}</Badge>}
      {step.cached && <Badge>{t.cached}</Badge>}
    </Line>
  );
  return (
    <ol aria-label={t.timeline}>
      <Line timed={run} depth={0} {...line(-1)}>
        <span className="font-medium">{t.wholeCall}</span>
      </Line>
      {entries.slice(0, shown).map(stepLine)}
      {hidden > 0 && (
        <li>
          <Button variant="ghost" size="sm" className="w-full bg-subtle" onClick={() => setShown(shown + PAGE)}>
            {common.moreItems(hidden)}
          </Button>
        </li>
      )}
      {aroundSelected.map(stepLine)}
    </ol>
  );
}
