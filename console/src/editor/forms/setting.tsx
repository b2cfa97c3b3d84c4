import type { ReactNode } from 'react';
import { useFormScope } from './form-scope.ts';
import { useFormText } from './messages.ts';

/** A setting's name for people. One that has no translation is its key, spaced out. */
export function useLabel(): (key: string) => string {
  const { labels } = useFormText();
  const { owner } = useFormScope();
  return (key) =>
    labels[`${owner}.${key}`] ??
    labels[key] ??
    key.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace(/^./, (letter) => letter.toUpperCase());
}

/** A sentence from a schema, whose backticks mark code. */
export function Prose({ text }: { text: string }) {
  return text.split('`').map((part, index) =>
    index % 2 ? (
      <code key={index} className="text-[11px]">
        {part}
      </code>
    ) : (
      part
    ),
  );
}

interface SettingProps {
  name: string;
  label: string;
  description?: string;
  children: ReactNode;
}

/** A label, controls and a hint. There may be many controls, so each carries its own accessible name. */
export function Setting({ name, label, description, children }: SettingProps) {
  const { hints } = useFormText();
  const { owner } = useFormScope();
  const hint = description && (hints[`${owner}.${name}`] ?? hints[name] ?? description);
  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <span className="font-medium text-xs leading-4.5">{label}</span>
      {children}
      {hint && (
        <p className="text-muted text-xs">
          <Prose text={hint} />
        </p>
      )}
    </div>
  );
}
