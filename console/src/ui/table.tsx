import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn.ts';

export interface Column {
  label: string;
  /** For a column of buttons, whose heading only screen readers need. */
  hideLabel?: boolean;
  className?: string;
}

interface TableProps {
  label: string;
  columns: Column[];
  className?: string;
  children: ReactNode;
}

/** Columns keep the widths that their classes give, so live rows do not make the table jump. */
export function Table({ label, columns, className, children }: TableProps) {
  return (
    <table
      aria-label={label}
      className={cn('w-full min-w-3xl table-fixed border-separate border-spacing-0', className)}
    >
      <thead>
        <tr>
          {columns.map((column) => (
            <th
              key={column.label}
              scope="col"
              className={cn(
                'sticky top-0 z-10 h-9 border-b bg-subtle px-3 text-left font-medium text-muted text-xs first:pl-5 last:pr-5',
                column.className,
              )}
            >
              <span className={cn(column.hideLabel && 'sr-only')}>{column.label}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

export function Row({ className, ...props }: ComponentProps<'tr'>) {
  return <tr className={cn('relative hover:bg-subtle', className)} {...props} />;
}

export function Cell({ className, ...props }: ComponentProps<'td'>) {
  return <td className={cn('h-11 truncate border-b px-3 first:pl-5 last:pr-5', className)} {...props} />;
}

/** Stretches a link over its row. Other controls in the row stay clickable by being `relative`. */
export const rowLinkClass = 'font-medium after:absolute after:inset-0';
