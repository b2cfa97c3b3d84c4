import { Check, ChevronDown } from 'lucide-react';
import { Select as Radix } from 'radix-ui';
import { useState } from 'react';
import { cn } from './cn.ts';
import { controlClass, useFieldControl } from './field.tsx';
import { type Choice, floatingClass, optionClass } from './menu.tsx';

interface SelectProps<Value extends string> extends Choice<Value> {
  /** Needed only outside a `Field`. */
  label?: string;
  placeholder?: string;
  disabled?: boolean;
  className?: string;
}

/** Radix keeps the empty value for "nothing chosen", so values are prefixed to let an option such as "All" have it. */
const PREFIX = ':';

export function Select<Value extends string>({
  value,
  onChange,
  options,
  label,
  placeholder,
  disabled,
  className,
}: SelectProps<Value>) {
  const [isOpen, setOpen] = useState(false);
  // Radix renders its items even while closed, which is slow for a long list.
  const listed = isOpen || options.length <= 50 ? options : [];
  const chosen = options.find((option) => option.value === value);
  return (
    <Radix.Root
      value={chosen ? PREFIX + value : ''}
      onValueChange={(next) => next && onChange(next.slice(PREFIX.length) as Value)}
      disabled={disabled}
      onOpenChange={setOpen}
    >
      <Radix.Trigger
        aria-label={label}
        {...useFieldControl()}
        className={cn(
          controlClass,
          'flex h-8 items-center justify-between gap-2 data-placeholder:text-muted',
          className,
        )}
      >
        <span className="truncate">
          <Radix.Value placeholder={placeholder}>{chosen?.label}</Radix.Value>
        </span>
        <ChevronDown className="size-3.5 text-muted" />
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          position="popper"
          sideOffset={4}
          className={cn(
            floatingClass,
            'max-h-[min(22rem,var(--radix-select-content-available-height))] min-w-(--radix-select-trigger-width)',
          )}
        >
          <Radix.Viewport>
            {listed.map(({ icon: Icon, ...option }) => (
              <Radix.Item key={option.value} value={PREFIX + option.value} className={optionClass}>
                {Icon && <Icon className="text-muted" />}
                <Radix.ItemText>{option.label}</Radix.ItemText>
                <Radix.ItemIndicator className="ml-auto">
                  <Check />
                </Radix.ItemIndicator>
              </Radix.Item>
            ))}
          </Radix.Viewport>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
