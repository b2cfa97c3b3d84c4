import { Tabs as Radix, ToggleGroup } from 'radix-ui';
import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn.ts';
import type { Choice } from './menu.tsx';

interface TabsProps<Value extends string> extends Choice<Value> {
  label: string;
  className?: string;
  listClassName?: string;
  /** One `TabPanel` for each option. */
  children: ReactNode;
}

export function Tabs<Value extends string>({
  label,
  value,
  onChange,
  options,
  className,
  listClassName,
  children,
}: TabsProps<Value>) {
  return (
    <Radix.Root
      value={value}
      onValueChange={(next) => onChange(next as Value)}
      className={cn('flex min-h-0 flex-col', className)}
    >
      <Radix.List aria-label={label} className={cn('flex shrink-0 gap-5 border-b', listClassName)}>
        {options.map(({ icon: Icon, ...option }) => (
          <Radix.Trigger
            key={option.value}
            value={option.value}
            className="-mb-px flex h-9 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 font-medium text-muted hover:text-ink data-[state=active]:border-accent data-[state=active]:text-ink"
          >
            {Icon && <Icon />}
            {option.label}
          </Radix.Trigger>
        ))}
      </Radix.List>
      {children}
    </Radix.Root>
  );
}

export function TabPanel({ className, ...props }: ComponentProps<typeof Radix.Content>) {
  return <Radix.Content className={cn('min-h-0 flex-1 -outline-offset-2', className)} {...props} />;
}

const SEGMENTS = {
  buttons: {
    group: 'inline-flex h-8 w-fit shrink-0 rounded-md bg-hover p-0.5',
    item: 'flex items-center gap-1.5 whitespace-nowrap rounded px-2.5 font-medium text-muted text-xs hover:text-ink data-[state=on]:bg-surface data-[state=on]:text-ink data-[state=on]:shadow-card',
  },
  /** At the end of a field's label line. */
  besideLabel: {
    group: 'absolute top-0 right-0 flex h-4.5 gap-0.5',
    item: 'rounded px-1.5 text-[11px] text-muted leading-4 hover:text-ink data-[state=on]:bg-hover data-[state=on]:text-ink',
  },
};

/** A choice among a few options that are all in view. */
export function Segmented<Value extends string>({
  label,
  value,
  onChange,
  options,
  look = 'buttons',
}: Choice<Value> & { label: string; look?: keyof typeof SEGMENTS }) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
      className={SEGMENTS[look].group}
    >
      {options.map(({ icon: Icon, ...option }) => (
        <ToggleGroup.Item key={option.value} value={option.value} className={SEGMENTS[look].item}>
          {Icon && <Icon className="size-3.5" />}
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
