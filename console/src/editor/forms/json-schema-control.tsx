import { X } from 'lucide-react';
import { useState } from 'react';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import { IconButton } from '../../ui/button.tsx';
import { Checkbox, Input } from '../../ui/field.tsx';
import { Select } from '../../ui/select.tsx';
import { DataEditor } from '../code/data-editor.tsx';
import { useUnfinished } from '../editor-context.ts';
import { fitsTable, withField, withFieldRenamed, withoutField, withRequired, withType } from './field-table.ts';
import type { ControlProps } from './form-scope.ts';
import { AddButton } from './map-rows.tsx';
import { useFormText } from './messages.ts';
import { ModeSwitch } from './mode-switch.tsx';
import { NameInput } from './name-input.tsx';
import { asList, asMap, asText, freeName } from './schema-shapes.ts';

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object'].map((type) => ({
  value: type,
  label: type,
}));

interface TypeProps {
  label: string;
  field: PlainObject;
  onChange(field: PlainObject): void;
}

function TypeSelect({ label, field, onChange }: TypeProps) {
  const text = useFormText();
  return (
    <Select
      label={label}
      placeholder={text.custom}
      options={TYPES}
      value={asText(field.type)}
      onChange={(type) => onChange(withType(field, type))}
    />
  );
}

function FieldTable({ value: schema, onChange }: ControlProps<PlainObject>) {
  const text = useFormText();
  const [added, setAdded] = useState<string>();
  const fields = asMap(schema.properties);

  function add() {
    const name = freeName('field', Object.keys(fields));
    setAdded(name);
    onChange(withRequired(withField(schema, name, { type: 'string' }), name, true));
  }

  return (
    <div className="flex flex-col gap-1.5">
      {Object.entries(fields).map(([name, raw], index) => {
        const field = asMap(raw);
        const change = (next: PlainObject) => onChange(withField(schema, name, next));
        const describe = (description: string) => {
          const { description: _old, ...rest } = field;
          change(description ? { ...field, description } : rest);
        };
        return (
          <fieldset
            key={index}
            aria-label={text.fieldNumber(index + 1)}
            className="grid min-w-0 grid-cols-[1fr_6.25rem_auto] items-start gap-1.5 rounded-lg border bg-subtle p-2 pr-1"
          >
            <NameInput
              aria-label={text.fieldName}
              autoFocus={name === added}
              onFocus={(event) => name === added && event.target.select()}
              value={name}
              taken={Object.keys(fields)}
              onRename={(next) => onChange(withFieldRenamed(schema, name, next))}
            />
            <TypeSelect label={text.fieldType} field={field} onChange={change} />
            <IconButton
              size="sm"
              icon={X}
              label={text.remove(name)}
              className="mt-0.5 w-6"
              onClick={() => onChange(withoutField(schema, name))}
            />
            <Input
              aria-label={text.fieldDescription}
              placeholder={text.fieldDescriptionHint}
              value={asText(field.description)}
              onChange={(event) => describe(event.target.value)}
            />
            <div className="col-span-2 flex h-8 items-center pl-1">
              <Checkbox
                label={text.required}
                checked={asList(schema.required).includes(name)}
                onChange={(on) => onChange(withRequired(schema, name, on))}
              />
            </div>
            {field.type === 'array' && (
              <>
                <span className="self-center text-right text-muted text-xs">{text.itemType}</span>
                <TypeSelect
                  label={text.itemType}
                  field={asMap(field.items)}
                  onChange={(items) => change({ ...field, items })}
                />
              </>
            )}
          </fieldset>
        );
      })}
      <AddButton onClick={add}>{text.addField}</AddButton>
    </div>
  );
}

/** A JSON Schema as a table of fields, or as raw JSON when it says more than a table can. */
export function JsonSchemaControl(props: ControlProps) {
  const text = useFormText();
  const [chosen, setChosen] = useState<'fields' | 'json'>(useUnfinished(props.label)[0] ? 'json' : 'fields');
  const modes = fitsTable(props.value) ? (['fields', 'json'] as const) : (['json'] as const);
  const mode = modes.length > 1 ? chosen : 'json';
  const typeJson = (value: unknown) => {
    setChosen('json');
    props.onChange(value);
  };
  return (
    <>
      <ModeSwitch<'fields' | 'json'>
        label={props.label}
        value={mode}
        onChange={setChosen}
        options={modes.map((each) => ({ value: each, label: text.modes[each] }))}
      />
      {mode === 'json' ? (
        <DataEditor language="json" {...props} onChange={typeJson} />
      ) : (
        <FieldTable {...props} value={asMap(props.value)} />
      )}
    </>
  );
}
