import { useState } from 'react';
import { isNested, sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import { isPlainObject, writeJson } from '../../../../src/base/exact-json.ts';
import { DataEditor } from '../code/data-editor.tsx';
import { useUnfinished } from '../editor-context.ts';
import type { ControlProps } from './form-scope.ts';
import { MapRows } from './map-rows.tsx';
import { useFormText } from './messages.ts';
import { ModeSwitch } from './mode-switch.tsx';
import { staysText, typedValue } from './scalar-text.ts';
import { asMap } from './schema-shapes.ts';
import { TextControl } from './text-control.tsx';

/** Text, a number or a boolean. Where the same characters could be either, it says which they are. */
export function Scalar({ value, onChange, ...props }: ControlProps) {
  const text = useFormText();
  const shown = String(value ?? '');
  const [editing, setEditing] = useState<{ shown: string; isText: boolean }>();
  const isAmbiguous = typedValue(shown) !== shown;
  const isText = isAmbiguous ? typeof value === 'string' : editing?.shown === shown ? editing.isText : staysText(value);

  function write(typed: string, asText: boolean) {
    setEditing({ shown: typed, isText: asText });
    onChange(typed === '' ? undefined : asText ? typed : typedValue(typed));
  }

  const other = typeof typedValue(shown) === 'boolean' ? 'boolean' : 'number';
  return (
    <div className="min-w-0">
      <TextControl {...props} value={shown} onChange={(typed) => write(typed, isText)} />
      {isAmbiguous && (
        <p className="mt-1 flex gap-1 px-0.5 text-[11px] text-muted">
          {text.valueIs[isText ? 'text' : other]}
          <button type="button" className="text-accent-ink hover:underline" onClick={() => write(shown, !isText)}>
            {text.makeIt[isText ? other : 'text']}
          </button>
        </p>
      )}
    </div>
  );
}

function Entry(props: ControlProps) {
  // Half-typed YAML often reads as text, which must not swap the control under the cursor.
  const [wasNested] = useState(isNested(props.value));
  return wasNested || isNested(props.value) ? <DataEditor language="yaml" {...props} /> : <Scalar {...props} />;
}

const MODES = ['text', 'fields', 'yaml'] as const;
type Mode = (typeof MODES)[number];

/** Any value with expressions in it: as text, as named fields, or as YAML. Switching changes only what is shown. */
export function ValueControl({ startAs, ...props }: ControlProps & { startAs: 'text' | 'fields' }) {
  const text = useFormText();
  const { value } = props;
  const [unfinished] = useUnfinished(props.label);
  const [chosen, setChosen] = useState<{ mode: Mode; over?: unknown } | undefined>(unfinished && { mode: 'yaml' });
  const isEmpty = value === undefined || value === null || value === '';
  const natural = isPlainObject(value) ? 'fields' : isNested(value) ? 'yaml' : 'text';
  const holds = chosen && (chosen.mode === 'yaml' || isEmpty || sameValue(chosen.over, value));
  const mode = holds ? chosen.mode : isEmpty ? startAs : natural;
  const fits = isEmpty || mode === 'yaml' || mode === natural;

  return (
    <>
      <ModeSwitch
        label={props.label}
        value={mode}
        onChange={(next) => setChosen({ mode: next, over: value })}
        options={MODES.map((each) => ({ value: each, label: text.modes[each] }))}
      />
      {mode === 'text' && <Scalar {...props} value={fits ? value : undefined} />}
      {mode === 'fields' && (
        <MapRows {...props} value={asMap(value)} blank="" control={(entry) => <Entry {...entry} />} />
      )}
      {mode === 'yaml' && <DataEditor language="yaml" {...props} />}
      {!fits && (
        <p className="wrap-anywhere line-clamp-3 text-muted text-xs">
          {text.staysUntilReplaced}{' '}
          <code className="text-[11px]">{typeof value === 'string' ? value : writeJson(value)}</code>
        </p>
      )}
    </>
  );
}
