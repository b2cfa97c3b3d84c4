import { isPlainObject, type PlainObject } from '../../../src/base/exact-json.ts';
import { Checkbox, Field, Input } from '../ui/field.tsx';
import { Select } from '../ui/select.tsx';
import { useMessages } from './messages.ts';

const INPUT_TYPES: Record<string, string> = { email: 'email', uri: 'url', date: 'date' };

const listAt = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const numberAt = (value: unknown) => (typeof value === 'number' ? value : undefined);

/** The protocol has three ways to list choices: `enum`, `enum` with `enumNames`, and constants with titles. */
function choicesOf(schema: unknown): { value: unknown; label: string }[] {
  if (!isPlainObject(schema)) return [];
  const titled = listAt(schema.oneOf ?? schema.anyOf).filter(isPlainObject);
  return [
    ...listAt(schema.enum).map((value, index) => ({ value, label: String(listAt(schema.enumNames)[index] ?? value) })),
    ...titled.map((choice) => ({ value: choice.const, label: String(choice.title ?? choice.const) })),
  ];
}

interface AnswerFieldProps {
  name: string;
  schema: PlainObject;
  required: boolean;
  value: unknown;
  error?: string;
  onChange(value: unknown): void;
}

export function AnswerField({ name, schema, required, value, error, onChange }: AnswerFieldProps) {
  const t = useMessages();
  const label = String(schema.title ?? name);
  const hint = schema.description === undefined ? undefined : String(schema.description);
  if (schema.type === 'boolean')
    return <Checkbox label={hint ? `${label}: ${hint}` : label} checked={value === true} onChange={onChange} />;

  if (schema.type === 'array') {
    const chosen = listAt(value);
    return (
      <fieldset className="flex flex-wrap gap-x-4 gap-y-1.5">
        <legend className="mb-1.5 font-medium text-xs">{label}</legend>
        {choicesOf(schema.items).map((choice) => (
          <Checkbox
            key={String(choice.value)}
            label={choice.label}
            checked={chosen.includes(choice.value)}
            onChange={(checked) =>
              onChange(checked ? [...chosen, choice.value] : chosen.filter((each) => each !== choice.value))
            }
          />
        ))}
        {hint && <p className="w-full text-muted text-xs">{hint}</p>}
        {error && (
          <p role="alert" className="w-full text-danger text-xs">
            {error}
          </p>
        )}
      </fieldset>
    );
  }

  const choices = choicesOf(schema);
  const isNumber = schema.type === 'number' || schema.type === 'integer';
  return (
    <Field label={label} hint={hint} error={error} optional={!required}>
      {choices.length > 0 ? (
        <Select
          placeholder={t.choose}
          value={String(choices.findIndex((choice) => choice.value === value))}
          onChange={(index) => onChange(choices[Number(index)]?.value)}
          options={choices.map((choice, index) => ({ value: String(index), label: choice.label }))}
        />
      ) : (
        <Input
          required={required}
          type={isNumber ? 'number' : INPUT_TYPES[String(schema.format)]}
          step={schema.type === 'number' ? 'any' : undefined}
          min={numberAt(schema.minimum)}
          max={numberAt(schema.maximum)}
          minLength={numberAt(schema.minLength)}
          maxLength={numberAt(schema.maxLength)}
          defaultValue={String(value ?? '')}
          onChange={({ target }) =>
            onChange(target.value === '' ? undefined : isNumber ? target.valueAsNumber : target.value)
          }
        />
      )}
    </Field>
  );
}
