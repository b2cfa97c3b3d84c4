import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, Info, LoaderCircle, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { TONES } from './badge.tsx';
import { Button } from './button.tsx';
import { cn } from './cn.ts';
import { useCommon } from './messages.ts';

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  description?: ReactNode;
  /** Buttons that lead on from here. */
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, description, children }: EmptyProps) {
  return (
    <div className="m-auto flex max-w-md flex-col items-center px-6 py-14 text-center">
      <div className="mb-4 grid size-11 place-items-center rounded-xl border bg-subtle text-muted shadow-card">
        <Icon className="size-5" />
      </div>
      <h2 className="font-semibold text-base">{title}</h2>
      {description && <p className="wrap-anywhere mt-1 text-muted">{description}</p>}
      {children && <div className="mt-5 flex gap-2">{children}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div role="status" className="m-auto flex items-center justify-center gap-2 p-10 text-muted">
      <LoaderCircle className="animate-spin" />
      {useCommon().loading}
    </div>
  );
}

export function ErrorState({ error, onRetry, children }: { error: Error; onRetry?(): void; children?: ReactNode }) {
  const common = useCommon();
  return (
    <div role="alert" className="m-auto">
      <EmptyState icon={CircleAlert} title={common.failed} description={error.message}>
        {onRetry && <Button onClick={onRetry}>{common.retry}</Button>}
        {children}
      </EmptyState>
    </div>
  );
}

/** Shows a query's loading or error state until it has data. */
export function Loaded<Data>({ query, children }: { query: UseQueryResult<Data>; children(data: Data): ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} onRetry={() => query.refetch()} /> : <Loading />;
}

const NOTICE_ICONS = { info: Info, ok: CircleCheck, warn: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: keyof typeof NOTICE_ICONS;
  action?: ReactNode;
  /** For the outcome of a click, which may appear below the fold. */
  scrollsIntoView?: boolean;
  className?: string;
  children: ReactNode;
}

const reveal = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: 'nearest' });

/** A message in the flow of a page or form. */
export function Notice({ tone = 'info', action, scrollsIntoView, className, children }: NoticeProps) {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div
      ref={scrollsIntoView ? reveal : undefined}
      role={tone === 'danger' ? 'alert' : 'status'}
      className={cn('flex flex-wrap items-start gap-2 rounded-lg px-3 py-2', TONES[tone], className)}
    >
      <Icon className="mt-0.5" />
      <div className="wrap-anywhere min-w-0 flex-1 basis-40 whitespace-pre-wrap">{children}</div>
      {action && <div className="-my-1 ml-auto flex gap-2 text-ink">{action}</div>}
    </div>
  );
}
