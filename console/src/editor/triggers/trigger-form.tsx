import { useMemo } from 'react';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import { TRIGGER_KINDS } from '../../../../src/workflow/definition/trigger-kinds.ts';
import { useApi } from '../../api/hooks.ts';
import { Field } from '../../ui/field.tsx';
import { Select } from '../../ui/select.tsx';
import { requiredArguments } from '../draft/changes.ts';
import { useEditor } from '../editor-context.ts';
import { FormScopeContext } from '../forms/form-scope.ts';
import { useFormText } from '../forms/messages.ts';
import { NameInput } from '../forms/name-input.tsx';
import { SchemaForm } from '../forms/schema-form.tsx';
import { asMap, asText } from '../forms/schema-shapes.ts';
import { useNodeValue } from '../inspector/use-node-value.ts';
import { TRIGGER_DISPLAY, useTriggerText } from './messages.ts';
import { NextRuns } from './next-runs.tsx';
import type { TriggerOutline } from './outline.ts';
import { TryTrigger } from './try-trigger.tsx';
import { useTriggerEvent } from './use-trigger-event.ts';
import { WebhookSettings } from './webhook-settings.tsx';

const NAME = /^[\p{L}\p{N}_-]{1,64}$/u;
const COMMON = ['description', 'if', 'args', 'disabled'];

function ToolChoice({ value, onChange }: { value: PlainObject; onChange(value: PlainObject): void }) {
  const text = useTriggerText();
  const { id, state } = useEditor();
  const hosted = useApi(
    'GET /api/editor/files/:id/borrowed-tools',
    { params: { id } },
    { enabled: 'service' in state.data },
  );
  const chosen = asText(value.tool);
  const keys = new Set([
    ...Object.keys(asMap(state.data.tools)),
    ...(hosted.data ?? []).map(({ name }) => name),
    chosen,
  ]);
  return (
    <Field label={text.tool}>
      <Select
        placeholder={text.chooseTool}
        value={chosen}
        onChange={(tool) => onChange({ ...requiredArguments(state.data, tool), ...value, tool })}
        options={[...keys].filter(Boolean).map((key) => ({ value: key, label: key }))}
      />
    </Field>
  );
}

/** The form of a schedule, a webhook or an event. */
export function TriggerEntryForm({ trigger }: { trigger: TriggerOutline }) {
  const formText = useFormText();
  const { draft, state, forms } = useEditor();
  const { name, kind, path } = trigger;
  const [value, onChange] = useNodeValue(path);
  const tried = useTriggerEvent(trigger);
  const scope = useMemo(() => ({ owner: TRIGGER_DISPLAY, known: { event: tried.event ?? {} } }), [tried.text]);
  const own: string[] = [kind, ...TRIGGER_KINDS[kind]];
  const only = (keys: string[]) => ({
    schema: { ...forms.trigger, required: [kind] },
    value,
    onChange,
    omit: Object.keys(forms.trigger.properties ?? {}).filter((key) => !keys.includes(key)),
  });
  const rename = (key: string) =>
    draft.change(() => ({ edits: [{ op: 'rename', path, key }], select: path.with(-1, key) }));
  return (
    <FormScopeContext value={scope}>
      <Field label={formText.name}>
        <NameInput value={name} taken={Object.keys(asMap(state.data.triggers))} shape={NAME} onRename={rename} />
      </Field>
      {kind === 'webhook' ? (
        <WebhookSettings name={name} value={value.webhook} onChange={(webhook) => onChange({ ...value, webhook })} />
      ) : (
        <SchemaForm {...only(own)} offer={own.slice(0, 2)} />
      )}
      {kind === 'schedule' && <NextRuns schedule={asText(value.schedule)} timezone={asText(value.timezone)} />}
      <hr className="-mx-4" />
      <ToolChoice value={value} onChange={onChange} />
      <SchemaForm {...only(COMMON)} offer={['args']} />
      <hr className="-mx-4" />
      <TryTrigger name={name} tried={tried} />
    </FormScopeContext>
  );
}
