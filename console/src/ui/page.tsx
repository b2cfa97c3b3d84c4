import { ChevronRight } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'react-router';
import { cn } from './cn.ts';
import { useVisitScroll } from './visit-memory.ts';

interface PageProps {
  title: string;
  parent?: { label: string; to: string };
  /** Shown right after the title, such as a status. */
  badges?: ReactNode;
  actions?: ReactNode;
  /** A second bar under the header, for filters. */
  toolbar?: ReactNode;
  /** For the body: a column that fills the window and scrolls. */
  className?: string;
  children: ReactNode;
}

export function Page({ title, parent, badges, actions, toolbar, className, children }: PageProps) {
  const body = useVisitScroll();
  return (
    <>
      <title>{`${title} · Patchbay`}</title>
      <header className="flex min-h-12.25 shrink-0 flex-wrap items-center gap-2 border-b px-5 py-1.5">
        {parent && (
          <>
            <Link to={parent.to} className="shrink-0 text-base text-muted hover:text-ink">
              {parent.label}
            </Link>
            <ChevronRight className="size-3.5 text-faint" />
          </>
        )}
        <h1 className="max-w-[min(28rem,100%)] truncate font-semibold text-base">{title}</h1>
        {badges}
        <div className="ml-auto flex flex-wrap items-center justify-end gap-2">{actions}</div>
      </header>
      {toolbar && <div className="flex shrink-0 flex-wrap items-center gap-2 border-b px-5 py-2">{toolbar}</div>}
      <div ref={body} className={cn('relative flex min-h-0 flex-1 flex-col overflow-auto', className)}>
        {children}
      </div>
    </>
  );
}

export function Card({ className, ...props }: ComponentProps<'div'>) {
  return <div className={cn('rounded-lg border bg-surface shadow-card', className)} {...props} />;
}

/** One entry of a `dl`. */
export function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <div className="min-w-0 max-w-sm">
      <dt className="text-muted text-xs">{label}</dt>
      <dd className="mt-0.5 flex items-center gap-1.5 whitespace-nowrap">{children}</dd>
    </div>
  );
}

export const linkClass = 'truncate font-medium text-accent-ink hover:underline';
