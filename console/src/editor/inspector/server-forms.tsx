import { useMemo, useState } from 'react';
import { useApi } from '../../api/hooks.ts';
import { CodeBlock } from '../../ui/copy-button.tsx';
import { readData } from '../draft/draft.ts';
import { SECTIONS } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { useFormText } from '../forms/messages.ts';
import { SchemaForm, SchemaSetting } from '../forms/schema-form.tsx';
import { variantFor } from '../forms/schema-shapes.ts';
import { Setting, useLabel } from '../forms/setting.tsx';
import { AdminOnly, EnvScope } from './connection-form.tsx';
import { useNodeValue } from './use-node-value.ts';

const OWN_NODES = [...SECTIONS, 'connections', 'service', 'include', 'triggers'];
const RULES = ['allow', 'toolRules', 'rateLimit', 'sensitive'];
const MOST_LISTED = 200;

/** An editor cannot make a server public, or change a rule that the saved file has. */
function beyondEditors(base: string): string[] {
  const saved = readData(base) ?? {};
  return [...(saved.access === 'public' ? [] : ['access']), ...RULES.filter((key) => saved[key])];
}

export function TriggerForm() {
  const text = useFormText();
  const { forms, url, state, isAdmin, readOnly } = useEditor();
  const [value, onChange] = useNodeValue([]);
  const locked = useMemo(() => (isAdmin || readOnly ? [] : beyondEditors(state.base)), [isAdmin, readOnly, state.base]);
  const others = Object.keys(forms.server.properties ?? {}).filter((key) => !locked.includes(key));
  const form = { schema: forms.server, value, onChange };
  return (
    <>
      <SchemaForm {...form} omit={[...OWN_NODES, ...locked]} offer={['name', 'description', 'access']} />
      {locked.length > 0 && (
        <AdminOnly>
          <SchemaForm {...form} omit={others} offer={locked} />
        </AdminOnly>
      )}
      <hr className="-mx-4" />
      <Setting name="address" label={text.address}>
        <CodeBlock text={url} />
      </Setting>
    </>
  );
}

/** The tools that the saved file serves from elsewhere. */
function BorrowedTools() {
  const text = useFormText();
  const { id } = useEditor();
  const { data: tools } = useApi('GET /api/editor/files/:id/borrowed-tools', { params: { id } });
  if (!tools) return null;
  return (
    <Setting name="tools" label={text.servedTools(tools.length)}>
      <ul className="divide-y rounded-lg border empty:hidden">
        {tools.slice(0, MOST_LISTED).map(({ name, description }) => (
          <li key={name} className="px-2.5 py-1.5">
            <p className="truncate font-mono text-xs">{name}</p>
            <p className="line-clamp-2 text-muted text-xs">{description}</p>
          </li>
        ))}
      </ul>
    </Setting>
  );
}

export function ServiceForm() {
  const { forms } = useEditor();
  const [value, onChange] = useNodeValue(['service']);
  // What the file started with stays on offer while its address or command is being retyped.
  const [offer] = useState(
    'url' in value ? ['url', 'headers'] : ['script' in value ? 'script' : 'command', 'args', 'env'],
  );
  return (
    <EnvScope owner="service" name="">
      <AdminOnly>
        <SchemaForm schema={variantFor(forms.service, value)} value={value} onChange={onChange} offer={offer} />
      </AdminOnly>
      <BorrowedTools />
    </EnvScope>
  );
}

export function IncludeForm() {
  const { forms } = useEditor();
  const labelOf = useLabel();
  const [value, onChange] = useNodeValue([]);
  const schema = { ...forms.server.properties?.include, items: { type: 'string', field: 'tool' } };
  return (
    <>
      <SchemaSetting
        required
        name="include"
        label={labelOf('include')}
        schema={schema}
        value={value.include}
        onChange={(include) => onChange({ ...value, include })}
      />
      <BorrowedTools />
    </>
  );
}
