import { PlugZap } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { api } from '../../api/client.ts';
import { useApi, useSingleMutation } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Field } from '../../ui/field.tsx';
import { Notice } from '../../ui/states.tsx';
import { renameConnection } from '../draft/renames.ts';
import { EditorContext, useEditor } from '../editor-context.ts';
import { type FormScope, FormScopeContext } from '../forms/form-scope.ts';
import { useFormText } from '../forms/messages.ts';
import { NameInput } from '../forms/name-input.tsx';
import { offeredSettings } from '../forms/offered-settings.ts';
import { SchemaForm } from '../forms/schema-form.tsx';
import { asMap } from '../forms/schema-shapes.ts';
import { useNodeValue } from './use-node-value.ts';

/** Tells the fields inside that `env` is in scope. Only the variables' names ever reach the browser. */
export function EnvScope({ owner, name, children }: { owner: FormScope['owner']; name: string; children: ReactNode }) {
  const { id, readOnly } = useEditor();
  const { data: names } = useApi('GET /api/editor/variables', {}, { enabled: !readOnly });
  const scope = useMemo(() => {
    const env = Object.fromEntries((names ?? []).map((variable) => [variable, undefined]));
    return { owner, known: { env }, variablePrefix: name ? `${id}_${name}` : id };
  }, [names, owner, id, name]);
  return <FormScopeContext value={scope}>{children}</FormScopeContext>;
}

/** Shows a form that only an admin can change. */
export function AdminOnly({ applies = true, children }: { applies?: boolean; children: ReactNode }) {
  const text = useFormText();
  const editor = useEditor();
  const locked = applies && !editor.isAdmin && !editor.readOnly;
  return (
    <EditorContext value={locked ? { ...editor, readOnly: true } : editor}>
      {locked && <Notice>{text.adminOnly}</Notice>}
      <fieldset disabled={locked} className="flex min-w-0 flex-col gap-4">
        {children}
      </fieldset>
    </EditorContext>
  );
}

const scrollTo = (element: HTMLElement | null): void => void element?.scrollIntoView({ block: 'nearest' });

export function ConnectionForm({ name, onRenamed }: { name: string; onRenamed(name: string): void }) {
  const text = useFormText();
  const { id, draft, state, flows, forms, isAdmin, newConnections } = useEditor();
  const [value, onChange] = useNodeValue(['connections', name]);
  const form = forms.connections.find(({ key }) => key in value);
  const adminSettings = Object.keys(form?.settings.properties ?? {}).filter(
    (key) => !form?.editorSettings?.includes(key),
  );
  // Judged as the form opens, so that it cannot lock while someone types in it.
  const [needsAdmin] = useState(
    () =>
      !form ||
      !newConnections.includes(form) ||
      adminSettings.some((key) => key in value) ||
      JSON.stringify(value).includes('${{'),
  );
  const test = useSingleMutation({
    async mutationFn() {
      const settings = asMap(asMap((await draft.final()).data.connections)[name]);
      return api('POST /api/editor/files/:id/test-connection', { params: { id }, body: { name, settings } });
    },
  });

  function rename(next: string) {
    draft.change(() => renameConnection(flows, name, next));
    onRenamed(next);
  }

  const change = (next: typeof value) => {
    if (!test.isPending) test.reset();
    onChange(next);
  };
  return (
    <EnvScope owner={form?.display ?? ''} name={name}>
      <AdminOnly applies={needsAdmin}>
        <Field label={text.name}>
          <NameInput value={name} taken={Object.keys(asMap(state.data.connections))} onRename={rename} />
        </Field>
        {form && (
          <SchemaForm
            schema={form.settings}
            value={value}
            onChange={change}
            offer={offeredSettings(form.display, value) ?? []}
            omit={isAdmin || needsAdmin ? [] : adminSettings}
          />
        )}
      </AdminOnly>
      <hr />
      <Button icon={PlugZap} busy={test.isPending} className="self-start" onClick={() => test.mutate()}>
        {text.testConnection}
      </Button>
      {(test.data || test.error) && (
        <div ref={scrollTo} className="scroll-m-4">
          <Notice tone={test.error ? 'danger' : 'ok'}>{test.error?.message ?? test.data?.found}</Notice>
        </div>
      )}
    </EnvScope>
  );
}
