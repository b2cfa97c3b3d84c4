import { useState } from 'react';
import { isPlainObject } from '../../../../src/base/plain-object.ts';
import { DataEditor } from '../code/data-editor.tsx';
import type { ControlProps } from './form-scope.ts';
import { MapRows } from './map-rows.tsx';
import { useFormText } from './messages.ts';
import { ModeSwitch } from './mode-switch.tsx';
import { asMap } from './schema-shapes.ts';
import { TextControl } from './text-control.tsx';

/** As in YAML, `5` and `true` are not text. `007` and `1.50` stay text, since they would not come back as typed. */
function typedValue(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true';
  return Number.isFinite(Number(text)) && String(Number(text)) === text ? Number(text) : text;
}

const isNested = (value: unknown): boolean => typeof value === 'object' && value !== null;

function Scalar({ value, onChange, ...props }: ControlProps) {
  return (
    <TextControl
      {...props}
      value={String(value ?? '')}
      onChange={(text) => onChange(text === '' ? undefined : typedValue(text))}
    />
  );
}

function Entry(props: ControlProps) {
  // Half-typed YAML often reads as text, which must not swap the control under the cursor.
  const [wasNested] = useState(isNested(props.value));
  return wasNested || isNested(props.value) ? <DataEditor language="yaml" {...props} /> : <Scalar {...props} />;
}

const MODES = ['text', 'fields', 'yaml'] as const;
type Mode = (typeof MODES)[number];

/** Any value with expressions in it: as text, as named fields, or as YAML. */
export function ValueControl({ startAs, ...props }: ControlProps & { startAs: 'text' | 'fields' }) {
  const text = useFormText();
  const { value } = props;
  const [chosen, setChosen] = useState<Mode>();
  const isEmpty = value === undefined || value === null || value === '';
  const natural = isPlainObject(value) ? 'fields' : isNested(value) ? 'yaml' : 'text';
  const mode = chosen === 'yaml' ? chosen : isEmpty ? (chosen ?? startAs) : natural;

  function choose(next: Mode) {
    setChosen(next);
    if (next !== 'yaml' && next !== natural && !isEmpty) props.onChange(undefined);
  }

  return (
    <>
      <ModeSwitch
        label={props.label}
        value={mode}
        onChange={choose}
        options={MODES.map((each) => ({ value: each, label: text.modes[each] }))}
      />
      {mode === 'text' && <Scalar {...props} />}
      {mode === 'fields' && (
        <MapRows {...props} value={asMap(value)} blank="" control={(entry) => <Entry {...entry} />} />
      )}
      {mode === 'yaml' && <DataEditor language="yaml" {...props} />}
    </>
  );
}
