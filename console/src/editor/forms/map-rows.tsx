import { Plus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { PlainObject } from '../../../../src/base/plain-object.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { cn } from '../../ui/cn.ts';
import type { ControlProps } from './form-scope.ts';
import { useFormText } from './messages.ts';
import { NameInput } from './name-input.tsx';

interface MapRowsProps extends ControlProps<PlainObject> {
  /** What a new entry starts as. */
  blank: unknown;
  /** Puts each value under its name, for values that are forms themselves. */
  stacked?: boolean;
  control?(props: ControlProps): ReactNode;
}

/** A map whose keys are the author's own. A row joins the map once it has a name. */
export function MapRows({ label, value, onChange, blank, stacked, control }: MapRowsProps) {
  const text = useFormText();
  const [unnamed, setUnnamed] = useState<{ value: unknown }>();
  const entries = Object.entries(value);
  const rows = unnamed ? [...entries, ['', unnamed.value] as const] : entries;
  const write = (next: (readonly [string, unknown])[]) =>
    onChange(next.length > 0 ? Object.fromEntries(next) : undefined);

  function change(index: number, name: string, inner: unknown = blank) {
    if (index === entries.length) setUnnamed(name === '' ? { value: inner } : undefined);
    if (index < entries.length || name !== '') write(entries.toSpliced(index, 1, [name, inner]));
  }

  return (
    <div className="flex flex-col gap-1.5">
      {rows.map(([name, inner], index) => (
        <div
          key={index}
          className={cn(
            'grid items-start gap-1.5',
            stacked || !control ? 'grid-cols-[1fr_auto]' : 'grid-cols-[6.75rem_1fr_auto]',
            stacked && 'rounded-lg border p-2',
          )}
        >
          <NameInput
            aria-label={text.nameIn(label)}
            placeholder={text.name}
            autoFocus={name === ''}
            value={name}
            taken={Object.keys(value)}
            onRename={(next) => change(index, next, inner)}
          />
          {control && (
            <div className={cn('min-w-0', stacked && 'order-last col-span-2')}>
              {control({
                name,
                label: `${label} ${name}`.trim(),
                value: inner,
                onChange: (next) => change(index, name, next),
              })}
            </div>
          )}
          <IconButton
            size="sm"
            icon={X}
            label={text.remove(name)}
            className="mt-0.5 -mr-1 w-6"
            onClick={() => (index < entries.length ? write(entries.toSpliced(index, 1)) : setUnnamed(undefined))}
          />
        </div>
      ))}
      <AddButton
        label={text.addTo(label)}
        disabled={unnamed !== undefined}
        onClick={() => setUnnamed({ value: blank })}
      >
        {text.add}
      </AddButton>
    </div>
  );
}

export function AddButton({
  label,
  ...props
}: {
  label?: string;
  disabled?: boolean;
  onClick(): void;
  children: ReactNode;
}) {
  return (
    <Button
      size="sm"
      variant="ghost"
      icon={Plus}
      aria-label={label}
      className="-ml-1.5 self-start text-accent-ink"
      {...props}
    />
  );
}
