import { useState } from 'react';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import { ExactNumber } from '../../../../src/base/exact-json.ts';
import { Input } from '../../ui/field.tsx';
import { DataEditor } from '../code/data-editor.tsx';
import type { ControlProps } from '../forms/form-scope.ts';
import { ChoiceControl, NumberControl } from '../forms/plain-controls.tsx';
import { asList, asMap, asText } from '../forms/schema-shapes.ts';
import { typeOf } from './example-request.ts';
import { useDebugText } from './messages.ts';

const LONGEST_IN_AN_INPUT = 2000;

function Argument({ schema, required, ...props }: ControlProps & { schema: PlainObject; required: boolean }) {
  const type = typeOf(schema);
  const { label, value, onChange } = props;
  // A masked number is text at first, and its control must not be swapped while the real one is typed.
  const [wasOther] = useState(typeof value === 'string');
  if (Array.isArray(schema.enum) || type === 'boolean') {
    return (
      <ChoiceControl
        {...props}
        choices={type === 'boolean' ? [true, false] : asList(schema.enum)}
        required={required}
      />
    );
  }
  if (
    (type === 'number' || type === 'integer') &&
    (typeof (value ?? 0) === 'number' || value instanceof ExactNumber) &&
    !wasOther
  )
    return <NumberControl {...props} />;
  const text = value ?? '';
  if (type === 'string' && typeof text === 'string' && text.length < LONGEST_IN_AN_INPUT && !text.includes('\n')) {
    return (
      <Input
        aria-label={label}
        value={text}
        onChange={({ target }) => onChange(target.value || (required ? '' : undefined))}
      />
    );
  }
  return <DataEditor language="json" {...props} />;
}

export function ArgumentsForm({
  schema,
  value,
  onChange,
}: {
  schema: PlainObject;
  value: PlainObject;
  onChange(value: PlainObject): void;
}) {
  const text = useDebugText();
  const declared = asMap(schema.properties);
  // Whatever will be sent is shown.
  const fields = Object.keys({ ...declared, ...value }).map((name) => [name, declared[name]] as const);
  if (fields.length === 0) return <p className="p-3 text-muted">{text.noArguments}</p>;
  return (
    <div className="flex flex-col gap-3 p-3">
      {fields.map(([name, field]) => {
        const required = asList(schema.required).includes(name);
        return (
          <div key={name} className="flex flex-col gap-1.5">
            <p className="flex gap-1.5 text-xs">
              <span className="font-medium">{name}</span>
              <span className="text-muted">
                {field === undefined ? text.notDeclared : typeOf(asMap(field))}
                {required && ` · ${text.required}`}
              </span>
            </p>
            <Argument
              name={name}
              label={name}
              schema={asMap(field)}
              required={required}
              value={value[name]}
              onChange={(next) => onChange({ ...value, [name]: next })}
            />
            <p className="text-muted text-xs empty:hidden">{asText(asMap(field).description)}</p>
          </div>
        );
      })}
    </div>
  );
}
