import { useState } from 'react';
import { sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import { exactNumber, writeJson } from '../../../../src/base/exact-json.ts';
import { Input } from '../../ui/field.tsx';
import { Select } from '../../ui/select.tsx';
import type { ControlProps } from './form-scope.ts';
import { useFormText } from './messages.ts';

const asWord = (value: unknown): string => (typeof value === 'string' ? value : writeJson(value));

export function NumberControl({ label, value, onChange, fallback }: ControlProps & { fallback?: unknown }) {
  // "1." and "1.50" are numbers that would not be written back the way they were typed.
  const [typed, setTyped] = useState('');
  return (
    <Input
      type="number"
      step="any"
      aria-label={label}
      placeholder={fallback === undefined ? undefined : String(fallback)}
      value={typed !== '' && sameValue(exactNumber(typed), value) ? typed : String(value ?? '')}
      onChange={({ target }) => {
        setTyped(target.value);
        onChange(target.value === '' ? undefined : exactNumber(target.value));
      }}
    />
  );
}

interface ChoiceProps extends ControlProps {
  choices: unknown[];
  required?: boolean;
  /** The label of having no value. */
  unset?: string;
}

export function ChoiceControl({ label, value, onChange, choices, required, unset }: ChoiceProps) {
  const text = useFormText();
  const isChosen = (choice: unknown) => sameValue(choice, value);
  const all = value === undefined || choices.some(isChosen) ? choices : [...choices, value];
  const word = (choice: unknown) => (typeof choice === 'boolean' ? text[choice ? 'yes' : 'no'] : asWord(choice));
  const options = all.map((choice, index) => ({ value: String(index), label: word(choice) }));
  return (
    <Select
      label={label}
      placeholder={text.choose}
      value={String(all.findIndex(isChosen))}
      options={required ? options : [{ value: '-1', label: unset ?? text.notSet }, ...options]}
      onChange={(index) => onChange(all[Number(index)])}
    />
  );
}
