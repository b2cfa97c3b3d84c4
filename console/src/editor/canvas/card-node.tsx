import { Check, CircleAlert, Funnel, LoaderCircle, Minus, TriangleAlert, X } from 'lucide-react';
import { useContext } from 'react';
import { useFormat } from '../../i18n/format.ts';
import { Badge } from '../../ui/badge.tsx';
import { cn } from '../../ui/cn.ts';
import type { Visit } from '../debug/run-trace.ts';
import { useEditorText } from '../messages.ts';
import { CanvasContext } from './canvas-context.ts';
import { describeCard } from './card-text.ts';
import { KindIcon } from './kind-icon.tsx';
import type { Card } from './layout.ts';

const OUTCOMES = {
  ok: { icon: Check, tone: 'ok', border: 'border-ok' },
  skipped: { icon: Minus, tone: 'neutral', border: 'border-dashed' },
  running: { icon: LoaderCircle, tone: 'info', border: 'border-info' },
  failed: { icon: X, tone: 'danger', border: 'border-danger' },
} as const;

export function outcomeOf(status: string) {
  if (status === 'ok' || status === 'skipped') return OUTCOMES[status];
  return status === 'running' || status === 'waiting' ? OUTCOMES.running : OUTCOMES.failed;
}

function VisitBadge({ visit: { status, passes } }: { visit: Visit }) {
  const format = useFormat();
  const text = useEditorText();
  const { icon: Icon, tone } = outcomeOf(status);
  const [first] = passes;
  const took = status !== 'skipped' && typeof first?.durationMs === 'number' && format.duration(first.durationMs);
  return (
    <Badge
      tone={tone}
      className="absolute -top-2.5 right-2 h-4.5 gap-1 px-1.5 text-[11px] tabular-nums ring-2 ring-subtle"
    >
      <Icon />
      <span className={cn(status !== 'skipped' && 'sr-only')}>{text.statuses[status] ?? status}</span>
      {passes.length > 1 ? `× ${format.number(passes.length)}` : took}
    </Badge>
  );
}

export function CardNode({ id, card }: { id: string; card: Card }) {
  const text = useEditorText();
  const { serverId, selected, trace, faults, onSelect, editing } = useContext(CanvasContext);
  const { look, type, title, detail } = describeCard(card, text, serverId);
  const visit = trace?.get(id);
  const fault = faults?.get(id);
  const isSelected = selected === id;
  const Body = onSelect ? 'button' : 'div';
  const pressable = {
    type: 'button',
    'aria-pressed': isSelected,
    tabIndex: isSelected ? 0 : -1,
    onClick: () => onSelect?.(card.path),
  } as const;
  return (
    <div className="group relative size-full">
      <Body
        {...(onSelect && pressable)}
        data-card={id}
        data-status={visit?.status}
        className={cn(
          'flex size-full items-center gap-2.5 rounded-xl border border-line-strong bg-raised px-3 text-left shadow-card',
          onSelect && !visit && 'hover:border-faint',
          visit && outcomeOf(visit.status).border,
          trace && !visit && 'bg-subtle shadow-none',
          isSelected &&
            (visit
              ? 'ring-2 ring-accent ring-offset-2 ring-offset-subtle'
              : 'border-accent ring-3 ring-accent/25 hover:border-accent'),
        )}
      >
        <KindIcon look={look} className={cn(trace && !visit && 'bg-hover text-muted')} />
        <span className="min-w-0 flex-1">
          <span className="flex items-center gap-1.5 font-medium">
            {title !== type && detail !== type && <span className="sr-only">{type}</span>}
            <span className="truncate">{title}</span>
            {card.role === 'step' && 'if' in card.step.value && (
              <Funnel role="img" aria-label={text.conditional} aria-hidden={false} className="size-3! text-muted" />
            )}
          </span>
          <span className="block truncate text-muted text-xs [word-spacing:0.1em]">{detail}</span>
        </span>
        {fault === 'error' && (
          <CircleAlert role="img" aria-label={text.hasError} aria-hidden={false} className="text-danger" />
        )}
        {fault === 'warning' && (
          <TriangleAlert role="img" aria-label={text.hasWarning} aria-hidden={false} className="text-warn" />
        )}
        {visit && <VisitBadge visit={visit} />}
      </Body>
      {isSelected && <div className="nodrag absolute top-3.5 -right-7">{editing?.menuFor(card.path)}</div>}
    </div>
  );
}
