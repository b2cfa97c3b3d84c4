import { ListPlus, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isNested, sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { FormSchema } from '../../../../src/serve/api/editor/form-schema.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Input, Textarea } from '../../ui/field.tsx';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { DataEditor } from '../code/data-editor.tsx';
import { ExpressionControl } from './expression-control.tsx';
import { type SchemaControlProps, useFormScope } from './form-scope.ts';
import { JsonSchemaControl } from './json-schema-control.tsx';
import { AddButton, MapRows } from './map-rows.tsx';
import { useFormText } from './messages.ts';
import { ModeSwitch } from './mode-switch.tsx';
import { ChoiceControl, NumberControl } from './plain-controls.tsx';
import { ConnectionControl, ToolControl } from './reference-controls.tsx';
import { asList, asMap, blankOf, choicesOf, converted, entrySchema, variantFor, variantsOf } from './schema-shapes.ts';
import { Setting, useLabel } from './setting.tsx';
import { TextControl } from './text-control.tsx';
import { Scalar, ValueControl } from './value-control.tsx';

// Forms are generated from the schemas that check the file, so a new step kind needs no code here.

const LONG_TEXT = /^(description|instructions)$/;

interface SchemaFormProps {
  schema: FormSchema;
  value: PlainObject;
  onChange(value: PlainObject): void;
  /** Settings that are edited elsewhere. */
  omit?: readonly string[];
  /** Settings that are shown even when unset; by default the first few. The others wait in a menu. */
  offer?: readonly string[];
  menuLabel?: string;
  /** Shown under the setting with that key. */
  extras?: Record<string, ReactNode>;
}

export function SchemaForm({ schema, value, onChange, omit = [], offer, menuLabel, extras }: SchemaFormProps) {
  const text = useFormText();
  const labelOf = useLabel();
  const [opened, setOpened] = useState<string[]>([]);
  const { properties = {}, required = [] } = schema;
  const keys = Object.keys(properties).filter((key) => !omit.includes(key) && properties[key]?.field !== 'steps');
  const shown = new Set([
    ...(offer ?? keys.slice(0, 5).filter((key) => !isGroup(properties[key]))),
    ...required,
    ...Object.keys(value),
    ...opened,
  ]);
  const waiting = keys.filter((key) => !shown.has(key));

  function change(key: string, given: unknown) {
    const next = given ?? (required.includes(key) ? emptied(properties[key]) : undefined);
    const order = Object.keys(properties);
    const entries = Object.entries(value);
    const place =
      key in value
        ? Object.keys(value).indexOf(key)
        : entries.findIndex(([other]) => order.indexOf(other) > order.indexOf(key));
    entries.splice(place < 0 ? entries.length : place, key in value ? 1 : 0, [key, next]);
    if (!opened.includes(key)) setOpened([...opened, key]);
    onChange(Object.fromEntries(entries.filter(([, kept]) => kept !== undefined)));
  }

  return (
    <div className="flex flex-col gap-4 empty:hidden">
      {keys
        .filter((key) => shown.has(key))
        .map((key) => (
          <SchemaSetting
            key={key}
            name={key}
            label={labelOf(key)}
            schema={properties[key] ?? {}}
            required={required.includes(key)}
            value={value[key]}
            onChange={(next) => change(key, next)}
            extra={extras?.[key]}
          />
        ))}
      {waiting.length > 0 && (
        <Menu
          align="start"
          trigger={
            <Button size="sm" variant="ghost" icon={ListPlus} className="-my-1 -ml-1.5 self-start">
              {menuLabel ?? (waiting.length > 3 ? text.moreSettings : text.someOf(waiting.map(labelOf)))}
            </Button>
          }
        >
          {waiting.map((key) => (
            <MenuItem key={key} onSelect={() => setOpened([...opened, key])}>
              {labelOf(key)}
            </MenuItem>
          ))}
        </Menu>
      )}
    </div>
  );
}

const isGroup = (schema: FormSchema = {}): boolean => variantsOf(schema)[0]?.properties !== undefined;

const isTall = (schema: FormSchema): boolean =>
  ['map', 'value'].includes(schema.field ?? '') ||
  variantsOf(schema).some(({ type }) => type === 'object' || type === 'array');

/** A required setting that is cleared stays in the file, where `check` can point at it. */
const emptied = (schema: FormSchema = {}): unknown =>
  schema.type === 'object' ? {} : schema.type === 'array' ? [] : '';

export function SchemaSetting({ extra, ...props }: SchemaControlProps & { required?: boolean; extra?: ReactNode }) {
  return (
    <Setting
      tall={isTall(props.schema)}
      name={props.name}
      label={props.label}
      description={props.schema.description ?? variantFor(props.schema, props.value).description}
    >
      <VariantControl {...props} />
      {extra}
    </Setting>
  );
}

/** A setting that may be written in several shapes has a switch between them. */
function VariantControl({ schema, ...props }: SchemaControlProps & { required?: boolean }) {
  const text = useFormText();
  const labelOf = useLabel();
  const [chosen, setChosen] = useState(0);
  const [left, setLeft] = useState<{ was: unknown; became: unknown }>();
  const variants = variantsOf(schema);
  const isEmpty = props.value === undefined || props.value === '';
  const variant = isEmpty ? (variants[chosen] ?? schema) : variantFor(schema, props.value);
  const nameOf = (each: FormSchema) => {
    if (each.field === 'template' && each.pattern) return text.expression;
    const alike = variants.filter(({ type }) => type === each.type).length > 1;
    const key = each.required?.[0] ?? Object.keys(each.properties ?? {})[0];
    return alike && key ? labelOf(key) : (text.shapes[String(each.type)] ?? text.modes.text);
  };

  function choose(index: string) {
    setChosen(Number(index));
    // A short form cannot hold all of a long one, so going there and back must not go through `converted`.
    const isReturn =
      left && variants[Number(index)] === variantFor(schema, left.was) && sameValue(left.became, props.value);
    const became = isReturn ? left.was : converted(props.value, variants[Number(index)] ?? schema);
    setLeft({ was: props.value, became });
    props.onChange(became);
  }

  const options = variants.map((each, index) => ({ value: String(index), label: nameOf(each) }));
  return (
    <>
      {variants.length > 1 && (
        <ModeSwitch label={props.label} value={String(variants.indexOf(variant))} onChange={choose} options={options} />
      )}
      <Control {...props} schema={variant} />
    </>
  );
}

function Control({ schema, required, ...props }: SchemaControlProps & { required?: boolean }): ReactNode {
  const text = useFormText();
  const { variablePrefix, owner } = useFormScope();
  const { name, label, value, onChange } = props;
  const example =
    schema.default ?? schema.examples?.[0] ?? (typeof owner === 'string' ? undefined : owner.placeholders?.[name]);
  const placeholder =
    example === undefined ? (text.examples[schema.field ?? name] ?? text.examples[name]) : String(example);
  const asText = {
    label,
    placeholder,
    value: String(value ?? ''),
    onChange: (typed: string) => onChange(typed || undefined),
  };
  const setFilled = (next: object) => onChange(Object.keys(next).length > 0 || required ? next : undefined);

  if (schema.field === 'value' || schema.field === 'map')
    return <ValueControl {...props} startAs={schema.field === 'map' || name === 'json' ? 'fields' : 'text'} />;
  if (schema.field === 'jsonSchema') return <JsonSchemaControl {...props} />;
  if (schema.type === 'array')
    return <ListControl {...props} schema={schema} onChange={(next) => setFilled(asList(next))} />;
  const entry = entrySchema(schema);
  if (entry) {
    const control =
      entry.field === 'steps' ? undefined : (row: typeof props) => <VariantControl {...row} schema={entry} />;
    return (
      <MapRows
        {...props}
        value={asMap(value)}
        blank={blankOf(entry)}
        stacked={variantsOf(entry).some(({ type }) => type === 'object')}
        control={control}
      />
    );
  }
  if (schema.properties) {
    return <Group schema={schema} value={asMap(value)} onChange={setFilled} />;
  }
  if (isNested(value) || schema.type === 'object') return <DataEditor language="yaml" {...props} />;
  if (schema.field === 'connection')
    return <ConnectionControl {...props} type={schema.connectionType} required={required} />;
  if (schema.field === 'tool') return <ToolControl {...asText} />;
  if (schema.field === 'code' || schema.field === 'sql')
    return <ExpressionControl {...asText} name={name} language={schema.field} />;
  const choices = choicesOf(schema);
  if (choices) return <ChoiceControl {...props} choices={choices} unset={text.default} required={required} />;
  const isExpression = String(value).includes('${{');
  if ((schema.type === 'number' || schema.type === 'integer') && !isExpression)
    return <NumberControl {...props} fallback={schema.default} />;
  if (schema.field === undefined && schema.type === undefined) return <Scalar {...props} />;
  const isTemplate = schema.field === 'template' || schema.field === 'condition' || variablePrefix !== undefined;
  if (isTemplate) return <TextControl {...asText} name={name} secret={schema.field === 'secret'} />;
  const Text = LONG_TEXT.test(name) ? Textarea : Input;
  return (
    <Text
      aria-label={label}
      placeholder={placeholder}
      value={asText.value}
      onChange={(event) => asText.onChange(event.target.value)}
    />
  );
}

/** Settings inside a setting. Once some of many are chosen, the others need not take up room. */
function Group(props: SchemaFormProps) {
  const isLarge = Object.keys(props.schema.properties ?? {}).length > 3;
  const [offer] = useState(isLarge && Object.keys(props.value).length > 0 ? [] : undefined);
  return (
    <div className="mt-0.5 rounded-lg border bg-subtle p-2.5">
      <SchemaForm {...props} offer={offer} />
    </div>
  );
}

/** Such as a switch's `else`, of which there is at most one. */
const holdsOnlySteps = ({ properties }: FormSchema): boolean =>
  properties !== undefined && Object.values(properties).every(({ field }) => field === 'steps');

function ListControl({ schema, name, label, value, onChange }: SchemaControlProps) {
  const text = useFormText();
  const labelOf = useLabel();
  const items = asList(value);
  const itemSchema = schema.items ?? {};
  const variants = variantsOf(itemSchema);
  const objects = variants.filter(({ properties }) => properties);
  const keyOf = ({ properties = {} }: FormSchema) => Object.keys(properties)[0] ?? name;

  /** Items of one shape stay together, so a new condition goes before the "else". */
  function add(variant: FormSchema) {
    const later = items.findIndex((item) => variants.indexOf(variantFor(itemSchema, item)) > variants.indexOf(variant));
    onChange(items.toSpliced(later < 0 || objects.length < 2 ? items.length : later, 0, blankOf(variant)));
  }

  return (
    <div className="flex flex-col gap-1.5">
      {items.map((item, index) => {
        const variant = variantFor(itemSchema, item);
        const change = (next: unknown) => onChange(items.with(index, next ?? ''));

        return (
          <div
            key={index}
            className={`flex items-start gap-1.5 ${variant.properties ? 'rounded-lg border bg-subtle p-2.5' : ''}`}
          >
            <div className="min-w-0 flex-1">
              {holdsOnlySteps(variant) && <p className="py-2 font-medium text-xs">{labelOf(keyOf(variant))}</p>}
              {variant.properties ? (
                <SchemaForm schema={variant} value={asMap(item)} onChange={change} />
              ) : (
                <Control
                  name={name}
                  label={`${label} ${index + 1}`}
                  schema={variant}
                  required
                  value={item}
                  onChange={change}
                />
              )}
            </div>
            <IconButton
              size="sm"
              icon={X}
              label={text.remove(`${label} ${index + 1}`)}
              className="mt-0.5 -mr-1 w-6"
              onClick={() => onChange(items.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <div className="flex gap-2">
        {(objects.length > 1 ? objects : variants.slice(0, 1)).map((variant) => (
          <AddButton
            key={keyOf(variant)}
            label={objects.length > 1 ? undefined : text.addTo(label)}
            disabled={holdsOnlySteps(variant) && items.some((item) => variantFor(itemSchema, item) === variant)}
            onClick={() => add(variant)}
          >
            {objects.length > 1 ? labelOf(keyOf(variant)) : text.add}
          </AddButton>
        ))}
      </div>
    </div>
  );
}
