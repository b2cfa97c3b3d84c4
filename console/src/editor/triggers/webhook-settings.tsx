import type { PlainObject } from '../../../../src/base/exact-json.ts';
import { CodeBlock } from '../../ui/copy-button.tsx';
import { Field } from '../../ui/field.tsx';
import { Select } from '../../ui/select.tsx';
import { useEditor } from '../editor-context.ts';
import { SchemaForm } from '../forms/schema-form.tsx';
import { asMap, variantFor } from '../forms/schema-shapes.ts';
import { Setting } from '../forms/setting.tsx';
import { AdminOnly, EnvScope } from '../inspector/connection-form.tsx';
import { TRIGGER_DISPLAY, useTriggerText } from './messages.ts';

const NEW_SIGNATURE = { secret: '', header: 'X-Hub-Signature-256' };

interface WebhookProps {
  name: string;
  value: unknown;
  onChange(value: PlainObject | true): void;
}

export function WebhookSettings({ name, value, onChange }: WebhookProps) {
  const text = useTriggerText();
  const { url, forms, isAdmin } = useEditor();
  const schema = variantFor(forms.trigger.properties?.webhook ?? {}, {});
  const webhook = asMap(value);
  const { hmac, repeats: _repeats, ...unsigned } = webhook;
  const change = (next: PlainObject) => onChange(Object.keys(next).length > 0 ? next : true);
  return (
    <>
      <Setting name="address" label={text.address}>
        <CodeBlock text={url.replace(/mcp$/, `hooks/${name}`)} />
      </Setting>
      <Field label={text.sender}>
        <Select
          value={hmac ? 'signature' : 'key'}
          disabled={!isAdmin}
          onChange={(way) => change(way === 'key' ? unsigned : { hmac: NEW_SIGNATURE, ...webhook })}
          options={[
            { value: 'key', label: text.withKey },
            { value: 'signature', label: text.withSignature },
          ]}
        />
      </Field>
      {hmac !== undefined && (
        <EnvScope owner={TRIGGER_DISPLAY} name={name}>
          <AdminOnly>
            <SchemaForm
              schema={schema.properties?.hmac ?? {}}
              value={asMap(hmac)}
              onChange={(next) => change({ ...webhook, hmac: next })}
              offer={[]}
            />
          </AdminOnly>
        </EnvScope>
      )}
      <SchemaForm
        schema={schema}
        value={webhook}
        onChange={change}
        omit={hmac ? ['hmac'] : ['hmac', 'repeats']}
        offer={['id']}
      />
    </>
  );
}
