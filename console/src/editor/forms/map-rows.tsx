import { Plus, X } from 'lucide-react';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { cn } from '../../ui/cn.ts';
import { useUnfinished } from '../editor-context.ts';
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

/** A name such as `X-Api-Key` swaps its value's control for a secret's, maybe just as the focus is moving there. */
function useFocusHandover() {
  const next = useRef<{ control: Element; cell: Element }>(undefined);
  useLayoutEffect(() => {
    if (!next.current || next.current.control.isConnected) return;
    next.current.cell.querySelector<HTMLElement>('input, .cm-content')?.focus();
    next.current = undefined;
  });
  return (control: EventTarget | null) => {
    const cell = control instanceof Element && control.closest('[data-entry-value]');
    next.current = cell ? { control, cell } : undefined;
    setTimeout(() => {
      next.current = undefined;
    });
  };
}

/** A map whose keys are the author's own. A row joins the map once it has a name. */
export function MapRows({ label, value, onChange, blank, stacked, control }: MapRowsProps) {
  const text = useFormText();
  const [adding, setAdding] = useState(false);
  const [unnamed, setUnnamed] = useUnfinished(text.nameIn(label));
  const handOver = useFocusHandover();
  const entries = Object.entries(value);
  const hasNewRow = adding || unnamed !== undefined;
  const rows = hasNewRow ? [...entries, ['', unnamed?.typed ?? blank] as const] : entries;
  const write = (next: (readonly [string, unknown])[]) =>
    onChange(next.length > 0 ? Object.fromEntries(next) : undefined);

  function change(index: number, name: string, inner: unknown = blank) {
    if (index === entries.length) {
      setAdding(name === '');
      setUnnamed(name === '' && !sameValue(inner, blank) ? { typed: inner, fault: text.needsName } : undefined);
    }
    if (index < entries.length || name !== '') write(entries.toSpliced(index, 1, [name, inner]));
  }

  function remove(index: number) {
    if (index < entries.length) return write(entries.toSpliced(index, 1));
    setAdding(false);
    setUnnamed(undefined);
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
            onBlurCapture={(event) => handOver(event.relatedTarget)}
            onRename={(next) => change(index, next, inner)}
          />
          {control && (
            <div data-entry-value className={cn('min-w-0', stacked && 'order-last col-span-2')}>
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
            onClick={() => remove(index)}
          />
        </div>
      ))}
      <AddButton label={text.addTo(label)} disabled={hasNewRow} onClick={() => setAdding(true)}>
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
