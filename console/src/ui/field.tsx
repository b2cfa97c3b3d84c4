import { Search } from 'lucide-react';
import { Switch as RadixSwitch } from 'radix-ui';
import { type ComponentProps, createContext, type ReactNode, useContext, useId } from 'react';
import { cn } from './cn.ts';
import { useCommon } from './messages.ts';

interface ControlProps {
  id?: string;
  'aria-describedby'?: string;
  'aria-invalid'?: boolean;
}

const FieldContext = createContext<ControlProps>({});

/** The attributes that tie a control to the label, hint and error of the `Field` around it. */
export const useFieldControl = (): ControlProps => useContext(FieldContext);

export const controlClass =
  'w-full min-w-0 rounded-md border border-line-strong bg-surface px-2.5 text-ink shadow-card placeholder:text-faint focus-visible:-outline-offset-1 disabled:opacity-60 aria-invalid:border-danger';

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  optional?: boolean;
  className?: string;
  children: ReactNode;
}

export function Field({ label, hint, error, optional, className, children }: FieldProps) {
  const id = useId();
  const common = useCommon();
  const note = error || hint;
  return (
    <div className={cn('flex min-w-0 flex-col gap-1.5', className)}>
      <div className="flex items-baseline gap-1.5 text-xs">
        <label htmlFor={id} className="font-medium">
          {label}
        </label>
        {optional && <span className="text-muted">{common.optional}</span>}
      </div>
      <FieldContext value={{ id, 'aria-describedby': note ? `${id}-note` : undefined, 'aria-invalid': Boolean(error) }}>
        {children}
      </FieldContext>
      {note && (
        <p
          id={`${id}-note`}
          role={error ? 'alert' : undefined}
          className={cn('text-xs', error ? 'text-danger' : 'text-muted')}
        >
          {note}
        </p>
      )}
    </div>
  );
}

export function Input({ className, ...props }: ComponentProps<'input'>) {
  return <input autoComplete="off" {...useFieldControl()} className={cn(controlClass, 'h-8', className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>) {
  return <textarea rows={3} {...useFieldControl()} className={cn(controlClass, 'py-1.5', className)} {...props} />;
}

export function SearchInput({ label, className, ...props }: ComponentProps<'input'> & { label: string }) {
  return (
    <div className={cn('relative', className)}>
      <Search className="pointer-events-none absolute top-2 left-2.5 text-faint" />
      <Input type="search" aria-label={label} placeholder={label} className="pl-8" {...props} />
    </div>
  );
}

interface ToggleProps {
  label: ReactNode;
  /** Keeps the label for screen readers only, as in a table cell. */
  hideLabel?: boolean;
  checked: boolean;
  onChange(checked: boolean): void;
  disabled?: boolean;
}

export function Checkbox({ label, hideLabel, onChange, ...props }: ToggleProps) {
  return (
    <label className="relative inline-flex items-center gap-2">
      <input
        type="checkbox"
        className="size-4 shrink-0 accent-accent"
        onChange={(event) => onChange(event.target.checked)}
        {...props}
      />
      <span className={cn(hideLabel && 'sr-only')}>{label}</span>
    </label>
  );
}

export function Switch({ label, hideLabel, onChange, ...props }: ToggleProps) {
  const id = useId();
  return (
    <span className="relative inline-flex items-center gap-2">
      <RadixSwitch.Root
        id={id}
        onCheckedChange={onChange}
        className="h-4.5 w-8 shrink-0 rounded-full bg-faint p-0.5 disabled:opacity-50 data-[state=checked]:bg-accent"
        {...props}
      >
        <RadixSwitch.Thumb className="block size-3.5 rounded-full bg-white transition-transform data-[state=checked]:translate-x-3.5" />
      </RadixSwitch.Root>
      <label htmlFor={id} className={cn(hideLabel && 'sr-only')}>
        {label}
      </label>
    </span>
  );
}
