import type { LucideIcon } from 'lucide-react';
import { RadioGroup } from 'radix-ui';
import type { ReactNode } from 'react';

interface ChoiceCardsProps<Value extends string> {
  label: string;
  value: Value;
  disabled?: boolean;
  onChange(value: NoInfer<Value>): void;
  options: readonly { value: Value; label: ReactNode; hint: ReactNode; icon: LucideIcon }[];
}

/** A choice among options that each need a line of explanation. */
export function ChoiceCards<Value extends string>({
  label,
  value,
  disabled,
  onChange,
  options,
}: ChoiceCardsProps<Value>) {
  return (
    <div className="flex flex-col gap-1.5">
      <span className="font-medium text-xs">{label}</span>
      <RadioGroup.Root
        aria-label={label}
        value={value}
        disabled={disabled}
        onValueChange={(next) => onChange(next as Value)}
        className={`relative grid gap-2 ${options.length === 3 ? 'sm:grid-cols-3' : 'sm:grid-cols-2'}`}
      >
        {options.map(({ icon: Icon, ...option }) => (
          <RadioGroup.Item
            key={option.value}
            value={option.value}
            className="group flex items-start gap-2.5 rounded-lg border border-line-strong p-3 text-left enabled:hover:bg-subtle disabled:opacity-60 data-[state=checked]:border-accent data-[state=checked]:bg-accent-soft"
          >
            <Icon className="mt-0.5 text-muted group-data-[state=checked]:text-accent-ink" />
            <span>
              <span className="block font-medium">{option.label}</span>
              <span className="block text-muted text-xs">{option.hint}</span>
            </span>
          </RadioGroup.Item>
        ))}
      </RadioGroup.Root>
    </div>
  );
}
