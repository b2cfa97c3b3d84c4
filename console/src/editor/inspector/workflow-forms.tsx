import { Link } from 'lucide-react';
import { useMemo } from 'react';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import { Button } from '../../ui/button.tsx';
import { Field } from '../../ui/field.tsx';
import { allSteps, type Flow, RESULT_KEYS, type StepOutline, variableOf } from '../draft/outline.ts';
import { followArgumentRename, renameFlow, renameLoopItem, renameStep, takenInLoop } from '../draft/renames.ts';
import { useEditor } from '../editor-context.ts';
import { FormScopeContext, useFormScope } from '../forms/form-scope.ts';
import { useFormText } from '../forms/messages.ts';
import { NameInput } from '../forms/name-input.tsx';
import { offeredSettings } from '../forms/offered-settings.ts';
import { SchemaForm, SchemaSetting } from '../forms/schema-form.tsx';
import { asMap, asText } from '../forms/schema-shapes.ts';
import { Setting, useLabel } from '../forms/setting.tsx';
import { useNodeValue } from './use-node-value.ts';

/** A keyword is left out, since renaming the item to one, even on the way to a longer name, would break its uses. */
const VARIABLE_NAME =
  /^(?!(await|break|case|catch|class|const|continue|default|delete|do|else|enum|export|extends|false|finally|for|function|if|import|in|instanceof|let|new|null|return|super|switch|this|throw|true|try|typeof|var|void|while|with|yield)$)[A-Za-z_]\w*$/;

export function FlowForm({ flow }: { flow: Flow }) {
  const text = useFormText();
  const { id, draft, state, forms, checked } = useEditor();
  const published = flow.section === 'tools' ? checked?.names[flow.key] : undefined;
  const tool = { server: id, names: [flow.key, published ?? flow.key] };
  const [value, onChange] = useNodeValue(flow.path, (data, before) =>
    followArgumentRename(data, flow, tool, before, forms),
  );
  const isNew = /^new_[a-z]+(_\d+)?$/.test(flow.key);
  const rename = (key: string) => draft.change(({ data }) => renameFlow(data, flow, tool, key, forms));
  return (
    <>
      <Field label={text.name} hint={published && published !== flow.key ? text.publishedAs(published) : undefined}>
        <NameInput
          value={flow.key}
          taken={Object.keys(asMap(state.data[flow.section]))}
          onFocus={(event) => isNew && event.target.select()}
          onRename={rename}
        />
      </Field>
      <SchemaForm
        schema={forms[flow.section]}
        value={value}
        onChange={onChange}
        omit={RESULT_KEYS}
        offer={['description', 'input', 'uri', 'arguments']}
      />
    </>
  );
}

export function ResultForm({ flow }: { flow: Flow }) {
  const schema = useEditor().forms[flow.section];
  const [value, onChange] = useNodeValue(flow.path);
  const others = Object.keys(schema.properties ?? {}).filter((key) => !RESULT_KEYS.includes(key));
  return (
    <SchemaForm
      schema={schema}
      value={value}
      onChange={onChange}
      omit={others}
      offer={'content' in value || 'messages' in value ? [] : ['result']}
    />
  );
}

/** Offers to give each `:name` in a query the argument of that name. */
function BindPlaceholders({ settings, onChange }: { settings: PlainObject; onChange(settings: PlainObject): void }) {
  const text = useFormText();
  const params = asMap(settings.params);
  const unbound = Object.keys(asMap(useFormScope().known.args)).filter(
    (name) =>
      !(name in params) &&
      asText(settings.query)
        .match(/(?<!:):\w+/g)
        ?.includes(`:${name}`),
  );
  if (unbound.length === 0 || typeof settings.params === 'string') return null;
  const bound = Object.fromEntries(unbound.map((name) => [name, `\${{ args.${name} }}`]));
  return (
    <Button
      size="sm"
      icon={Link}
      className="self-start"
      onClick={() => onChange({ ...settings, params: { ...params, ...bound } })}
    >
      {text.bind(unbound.map((name) => `:${name}`).join(', '))}
    </Button>
  );
}

function LoopItem({ loop }: { loop: StepOutline }) {
  const { draft, forms } = useEditor();
  const setting = loop.form?.variable ?? '';
  const label = useLabel()(setting);
  const taken = useMemo(() => takenInLoop(loop, forms), [loop, forms]);
  return (
    <Setting name={setting} label={label} description={loop.form?.settings.properties?.[setting]?.description}>
      <NameInput
        aria-label={label}
        value={variableOf(loop) ?? ''}
        taken={taken}
        shape={VARIABLE_NAME}
        onRename={(name) => draft.change(({ data }) => renameLoopItem(data, loop, name, forms))}
      />
    </Setting>
  );
}

export function StepForm({ flow, step }: { flow: Flow; step: StepOutline }) {
  const text = useFormText();
  const labelOf = useLabel();
  const { draft, forms } = useEditor();
  const [value, onChange] = useNodeValue(step.path);
  const scope = useFormScope();
  const commonScope = useMemo(() => ({ ...scope, owner: '' }), [scope]);
  const { form } = step;
  if (!form) return null;
  const id = asText(value.id);
  const settings = asMap(value[form.name]);
  const offer = offeredSettings(form.display, settings);
  const takesSql = form.settings.properties?.query?.field === 'sql' && 'params' in form.settings.properties;
  const setSettings = (next: unknown) => onChange({ ...value, [form.name]: next ?? '' });
  // `id` and `if` are written above the kind's key, and the other common settings below it.
  const { id: idSchema = {}, if: ifSchema = {}, ...rest } = forms.commonStep.properties ?? {};
  const common = { properties: { id: idSchema, if: ifSchema, [form.name]: {}, ...rest } };
  return (
    <>
      <Field label={text.stepId} hint={id ? text.readAs(id) : text.stepIdHint}>
        <NameInput
          optional
          value={id}
          taken={allSteps(flow.steps).flatMap((other) => asText(other.value.id) || [])}
          onRename={(next) => draft.change(({ data }) => renameStep(data, flow, step.path, next, forms))}
        />
      </Field>
      {variableOf(step) !== undefined && <LoopItem loop={step} />}
      {form.settings.properties ? (
        <SchemaForm
          schema={form.settings}
          value={settings}
          onChange={setSettings}
          offer={offer}
          omit={form.variable ? [form.variable] : []}
          extras={{ query: takesSql && <BindPlaceholders settings={settings} onChange={setSettings} /> }}
        />
      ) : (
        <SchemaSetting
          required
          name={form.name}
          label={labelOf(form.name)}
          schema={form.settings}
          value={value[form.name]}
          onChange={setSettings}
        />
      )}

      <hr className="-mx-4" />
      <FormScopeContext value={commonScope}>
        <SchemaForm
          schema={common}
          value={value}
          onChange={onChange}
          omit={['id', form.name]}
          offer={[]}
          menuLabel={text.stepOptions}
        />
      </FormScopeContext>
    </>
  );
}
