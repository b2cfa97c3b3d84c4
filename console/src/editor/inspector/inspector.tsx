import { MousePointerClick } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { samePath, valueAt } from '../../../../src/base/value-paths.ts';
import type { StepForm as StepKindForm } from '../../../../src/serve/api/editor/form-schema.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useCommon } from '../../ui/messages.ts';
import { EmptyState, Notice } from '../../ui/states.tsx';
import { KindIcon } from '../canvas/kind-icon.tsx';
import { type Look, lookOf, NODE_LOOKS } from '../canvas/looks.ts';
import { DeleteButton } from '../canvas/node-actions.tsx';
import { flowAt, nodeAt, pathId, resultPath, stepAt } from '../draft/outline.ts';
import { type Editor, useEditor } from '../editor-context.ts';
import type { FormScope } from '../forms/form-scope.ts';
import { useFormText } from '../forms/messages.ts';
import { OpenConnectionContext } from '../forms/reference-controls.tsx';
import { asMap } from '../forms/schema-shapes.ts';
import { Prose, SettingProblems } from '../forms/setting.tsx';
import { kindLabel, kindSummary } from '../kind-text.ts';
import { useEditorText } from '../messages.ts';
import { CredentialNotice } from '../saving/credential-notice.tsx';
import { triggersIn } from '../triggers/outline.ts';
import { TriggerEntryForm } from '../triggers/trigger-form.tsx';
import { ConnectionForm } from './connection-form.tsx';
import { IncludeForm, ServiceForm, TriggerForm } from './server-forms.tsx';
import { settingAt } from './setting-at.ts';
import { FlowForm, ResultForm, StepForm } from './workflow-forms.tsx';
import { WorkflowScope } from './workflow-scope.tsx';

interface Subject {
  /** A step's kind, or the name of another sort of node. */
  kind: StepKindForm | string;
  look: Look;
  /** Stays the same through a rename, so that the name's field keeps the focus. */
  key: string;
  form: ReactNode;
}

function subjectOf({ state: { data, selected }, flows, forms, draft }: Editor): Subject | undefined {
  const [section, name] = selected;
  const flow = flowAt(flows, selected);
  const key = pathId(selected);
  if (flow) {
    const scoped = (owner: FormScope['owner'], form: ReactNode) => (
      <WorkflowScope flow={flow} path={selected} owner={owner}>
        {form}
      </WorkflowScope>
    );
    if (samePath(selected, flow.path))
      return {
        kind: flow.section,
        look: NODE_LOOKS[flow.section],
        key: `flow ${flows.indexOf(flow)}`,
        form: scoped(flow.section, <FlowForm flow={flow} />),
      };
    if (samePath(selected, resultPath(flow)))
      return { kind: 'result', look: NODE_LOOKS.result, key, form: scoped(flow.section, <ResultForm flow={flow} />) };
    const step = stepAt(flow, selected);
    return (
      step && {
        kind: step.form ?? 'unknown',
        look: lookOf(step.form?.display),
        key: key + step.form?.name,
        form: scoped(step.form?.display ?? '', <StepForm flow={flow} step={step} />),
      }
    );
  }
  if (section === undefined) return { kind: 'trigger', look: NODE_LOOKS.trigger, key, form: <TriggerForm /> };
  const value = valueAt(data, selected);
  if (value === undefined) return undefined;
  if (section === 'service') return { kind: section, look: NODE_LOOKS[section], key, form: <ServiceForm /> };
  if (section === 'include') return { kind: section, look: NODE_LOOKS[section], key, form: <IncludeForm /> };
  if (section === 'triggers') {
    const triggers = triggersIn(data);
    const index = triggers.findIndex((each) => each.name === name);
    const trigger = triggers[index];
    if (!trigger) return undefined;
    const { kind } = trigger;
    return { kind, look: NODE_LOOKS[kind], key: `${kind} ${index}`, form: <TriggerEntryForm trigger={trigger} /> };
  }
  return {
    kind: 'connection',
    look: lookOf(forms.connections.find((form) => form.key in asMap(value))?.display),
    key: `connection ${Object.keys(asMap(data.connections)).indexOf(String(name))}`,
    form: <ConnectionForm name={String(name)} onRenamed={(next) => draft.select(['connections', next])} />,
  };
}

function backToCanvas({ key, defaultPrevented }: KeyboardEvent): void {
  if (key === 'Escape' && !defaultPrevented) document.getElementById('canvas')?.focus();
}

/** The form of the selected node. */
export function Inspector() {
  const text = useEditorText();
  const common = useCommon();
  const { summaries } = useFormText();
  const editor = useEditor();
  const { state, flows, problems, readOnly } = editor;
  const [connection, setConnection] = useState<string>();
  const subject = subjectOf(editor);
  if (state.unreadable)
    return (
      <Notice tone="warn" className="m-4">
        {text.unreadable}
      </Notice>
    );
  if (!subject) return <EmptyState icon={MousePointerClick} title={text.nothingSelected} />;
  const { kind } = subject;
  const [title, summary] =
    typeof kind === 'string' ? [text.kinds[kind], summaries[kind]] : [kindLabel(kind, text), kindSummary(kind, text)];
  const own = problems
    .filter(({ path }) => samePath(nodeAt(flows, path), state.selected))
    .map((problem) => ({ problem, key: settingAt(editor, problem.path) ?? '' }));
  const general = own.flatMap(({ key, problem }) => (key ? [] : [problem])).slice(0, 5);
  const close = () => setConnection(undefined);
  return (
    <section aria-label={title} className="flex h-full flex-col">
      <div key={subject.key} className="relative min-h-0 flex-1 overflow-y-auto p-4">
        <header className="mb-4 flex items-start gap-3">
          <KindIcon look={subject.look} className="size-9" />
          <div className="min-w-0 flex-1">
            <h2 className="font-semibold">{title}</h2>
            <p className="text-muted text-xs">
              <Prose text={summary ?? ''} />
            </p>
          </div>
          {!readOnly && <DeleteButton />}
        </header>
        <CredentialNotice ofSelected className="mb-4 text-xs [&>svg]:mt-0" />
        <OpenConnectionContext value={setConnection}>
          <fieldset onKeyDown={backToCanvas} data-form disabled={readOnly} className="flex min-w-0 flex-col gap-4">
            <SettingProblems value={own}>{subject.form}</SettingProblems>
          </fieldset>
        </OpenConnectionContext>
      </div>
      {general.length > 0 && (
        <div className="flex max-h-44 shrink-0 flex-col gap-1.5 overflow-y-auto border-t p-3 text-xs">
          {general.map(({ line, severity, message, remedy }) => (
            <Notice key={line + message} tone={severity === 'error' ? 'danger' : 'warn'} className="[&_svg]:mt-0">
              {message} {remedy}
            </Notice>
          ))}
        </div>
      )}
      {connection !== undefined && (
        <Dialog
          title={text.kinds.connection ?? ''}
          description={summaries.connection}
          onClose={close}
          // What is typed is in the draft already, and a secret is stored as the dialog closes.
          unsaved={false}
          footer={
            <Button variant="primary" onClick={close}>
              {common.done}
            </Button>
          }
        >
          <ConnectionForm name={connection} onRenamed={setConnection} />
        </Dialog>
      )}
    </section>
  );
}
