import { type ComponentProps, useEffect, useEffectEvent, useState } from 'react';
import { cn } from '../../ui/cn.ts';
import { Input } from '../../ui/field.tsx';
import { useFormText } from './messages.ts';

interface NameInputProps extends Omit<ComponentProps<'input'>, 'value' | 'onChange'> {
  value: string;
  taken: readonly string[];
  /** An empty name is passed on too, once the field is left. */
  optional?: boolean;
  /** What a name must look like. */
  shape?: RegExp;
  onRename(name: string): void;
}

const PAUSE_MS = 400;

/** A name that must differ from its neighbours. One that is empty or taken never reaches the file. */
export function NameInput({ value, taken, optional, shape, onRename, className, ...props }: NameInputProps) {
  const text = useFormText();
  const [typed, setTyped] = useState<{ text: string; names: string[] }>();
  // Any other name came from outside, as by undo.
  const shown = typed?.names.includes(value) ? typed.text : value;
  const name = shown.trim();
  const clashes = name !== value && taken.includes(name);
  const misshapen = name !== value && name !== '' && shape?.test(name) === false;

  function commit(leaving: boolean) {
    const accepted = name !== value && !clashes && !misshapen && (name !== '' || (leaving && optional));
    if (accepted) onRename(name);
    if (leaving) setTyped(undefined);
    else if (accepted) setTyped({ text: shown, names: [name] });
  }

  const rest = useEffectEvent(() => commit(false));
  useEffect(() => {
    if (typed?.text === undefined) return;
    const timer = setTimeout(rest, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed?.text]);

  return (
    <div className={cn('min-w-0', className)}>
      <Input
        spellCheck={false}
        value={shown}
        aria-invalid={clashes || misshapen}
        onChange={(event) => setTyped({ text: event.target.value, names: [value] })}
        onBlur={() => commit(true)}
        onKeyDown={(event) => event.key === 'Enter' && commit(true)}
        {...props}
      />
      {(clashes || misshapen) && (
        <p className="mt-1 text-danger text-xs">{clashes ? text.nameTaken : text.nameInvalid}</p>
      )}
    </div>
  );
}
