import { ToggleGroup } from 'radix-ui';
import type { Choice } from '../../ui/menu.tsx';
import { useFormText } from './messages.ts';

/** Chooses how a setting is written. It sits at the end of the setting's label line. */
export function ModeSwitch<Value extends string>({
  label,
  value,
  onChange,
  options,
}: Choice<Value> & { label: string }) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={useFormText().formOf(label)}
      value={value}
      onValueChange={(next) => next && onChange(next as Value)}
      className="absolute top-0 right-0 flex h-4.5 gap-0.5"
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          className="rounded px-1.5 text-[11px] text-muted leading-4 hover:text-ink data-[state=on]:bg-hover data-[state=on]:text-ink"
        >
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
