import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu as Radix } from 'radix-ui';
import type { ComponentProps, ReactElement, ReactNode } from 'react';
import { cn } from './cn.ts';

export const floatingClass = 'z-50 animate-appear rounded-lg border bg-raised p-1 shadow-float';
export const optionClass =
  'flex min-h-8 cursor-default select-none items-center gap-2 rounded-md px-2 outline-none data-disabled:opacity-50 data-highlighted:bg-hover';

export function Menu({
  trigger,
  className,
  ...props
}: ComponentProps<typeof Radix.Content> & { trigger: ReactElement }) {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className={cn(
            floatingClass,
            'max-h-(--radix-popper-available-height) min-w-44 overflow-y-auto outline-none',
            className,
          )}
          {...props}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}

type ItemProps = ComponentProps<typeof Radix.Item> & { icon?: LucideIcon; danger?: boolean; shortcut?: string };

export function MenuItem({ icon: Icon, danger, shortcut, className, children, ...props }: ItemProps) {
  return (
    <Radix.Item className={cn(optionClass, danger && 'text-danger', className)} {...props}>
      {Icon && <Icon className={cn(!danger && 'text-muted')} />}
      {children}
      {shortcut && <kbd className="ml-auto pl-4 font-sans text-muted text-xs">{shortcut}</kbd>}
    </Radix.Item>
  );
}

export const MenuSeparator = () => <Radix.Separator className="-mx-1 my-1 h-px bg-line" />;

export const MenuLabel = ({ children }: { children: ReactNode }) => (
  <Radix.Label className="px-2 py-1 text-muted text-xs">{children}</Radix.Label>
);

export interface Choice<Value extends string> {
  value: Value;
  onChange(value: NoInfer<Value>): void;
  options: readonly { value: Value; label: ReactNode; icon?: LucideIcon }[];
}

export function MenuChoice<Value extends string>({
  label,
  value,
  onChange,
  options,
}: Choice<Value> & { label: string }) {
  return (
    <Radix.RadioGroup aria-label={label} value={value} onValueChange={(chosen) => onChange(chosen as Value)}>
      <MenuLabel>{label}</MenuLabel>
      {options.map(({ icon: Icon, ...option }) => (
        <Radix.RadioItem key={option.value} value={option.value} className={optionClass}>
          {Icon && <Icon className="text-muted" />}
          {option.label}
          <Radix.ItemIndicator className="ml-auto">
            <Check />
          </Radix.ItemIndicator>
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}
