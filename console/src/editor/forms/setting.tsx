import { createContext, type ReactNode, useContext } from 'react';
import type { Problem } from '../../../../src/workflow/definition/problems.ts';
import { cn } from '../../ui/cn.ts';
import { useEditorText } from '../messages.ts';
import { useFormScope } from './form-scope.ts';
import { useFormText } from './messages.ts';

/** A setting's name for people. One that has no translation is its key, spaced out. */
export function useLabel(): (key: string) => string {
  const { labels } = useFormText();
  const { owner } = useFormScope();
  const { translationOf } = useEditorText();
  const own = (key: string) =>
    typeof owner === 'string' ? undefined : (translationOf(owner)?.fields?.[key]?.[0] ?? owner.labels?.[key]);
  return (key) =>
    own(key) ??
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

/** The problems to show under a form's own settings, each with the setting's key. */
export const SettingProblems = createContext<{ key: string; problem: Problem }[]>([]);
const NONE: never[] = [];

interface SettingProps {
  name: string;
  label: string;
  description?: string;
  /** Has many rows, so the hint goes above them, near its label. */
  tall?: boolean;
  children: ReactNode;
}

/** A label, controls and a hint. There may be many controls, so each carries its own accessible name. */
export function Setting({ name, label, description, tall, children }: SettingProps) {
  const { hints } = useFormText();
  const { owner } = useFormScope();
  const problem = useContext(SettingProblems).find(({ key }) => key === name)?.problem;
  const { translationOf } = useEditorText();
  const translated =
    typeof owner === 'string' ? (hints[`${owner}.${name}`] ?? hints[name]) : translationOf(owner)?.fields?.[name]?.[1];
  const said = description && (translated ?? description);
  const hint = said && said !== `The ${label.toLowerCase()}.` && (
    <p className={cn('text-muted text-xs', tall && '-mt-1')}>
      <Prose text={said} />
    </p>
  );
  return (
    <div className="relative flex min-w-0 flex-col gap-1.5">
      <span className="font-medium text-xs leading-4.5">{label}</span>
      {tall && hint}
      <SettingProblems value={NONE}>{children}</SettingProblems>
      {problem ? (
        <p
          role="status"
          className={cn('wrap-anywhere text-xs', problem.severity === 'error' ? 'text-danger' : 'text-warn')}
        >
          {problem.message} {problem.remedy}
        </p>
      ) : (
        !tall && hint
      )}
    </div>
  );
}
