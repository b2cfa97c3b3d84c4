import { useState } from 'react';
import { useApi } from '../../api/hooks.ts';
import { CodeBlock } from '../../ui/copy-button.tsx';
import { SECTIONS } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { useFormText } from '../forms/messages.ts';
import { SchemaForm, SchemaSetting } from '../forms/schema-form.tsx';
import { variantFor } from '../forms/schema-shapes.ts';
import { Setting, useLabel } from '../forms/setting.tsx';
import { EnvScope } from './connection-form.tsx';
import { useNodeValue } from './use-node-value.ts';

const OWN_NODES = [...SECTIONS, 'connections', 'service', 'include'];
const MOST_LISTED = 200;

export function TriggerForm() {
  const text = useFormText();
  const { forms, url } = useEditor();
  const [value, onChange] = useNodeValue([]);
  return (
    <>
      <SchemaForm
        schema={forms.server}
        value={value}
        onChange={onChange}
        omit={OWN_NODES}
        offer={['name', 'description', 'access']}
      />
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
      <SchemaForm schema={variantFor(forms.service, value)} value={value} onChange={onChange} offer={offer} />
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
