import { Ban, CircleCheck, CircleMinus, CirclePause, CircleX, LoaderCircle, Unplug } from 'lucide-react';
import type { StepRecord } from '../../../src/store/run-record.ts';
import { Badge } from '../ui/badge.tsx';
import { cn } from '../ui/cn.ts';
import { useMessages } from './messages.ts';

/** A run's statuses are among a step's. */
type Status = StepRecord['status'];

export const STATUS_LOOKS = {
  running: { tone: 'info', icon: LoaderCircle, text: 'text-info' },
  waiting: { tone: 'warn', icon: CirclePause, text: 'text-warn' },
  ok: { tone: 'ok', icon: CircleCheck, text: 'text-ok' },
  error: { tone: 'danger', icon: CircleX, text: 'text-danger' },
  cancelled: { tone: 'neutral', icon: Ban, text: 'text-muted' },
  interrupted: { tone: 'warn', icon: Unplug, text: 'text-warn' },
  skipped: { tone: 'neutral', icon: CircleMinus, text: 'text-faint' },
} as const;

export const isUnfinished = (status: Status | undefined): boolean => status === 'running' || status === 'waiting';

export function RunStatusIcon({ status }: { status: Status }) {
  const { icon: Icon, text } = STATUS_LOOKS[status];
  return (
    <Icon
      role="img"
      aria-label={useMessages().statuses[status]}
      className={cn(text, status === 'running' && 'animate-spin')}
    />
  );
}

export function RunStatusBadge({ status }: { status: Status }) {
  const { icon: Icon, tone } = STATUS_LOOKS[status];
  return (
    <Badge tone={tone} className="gap-1 pl-1.5">
      <Icon className={cn(status === 'running' && 'animate-spin')} />
      {useMessages().statuses[status]}
    </Badge>
  );
}
