import { json } from '@codemirror/lang-json';
import { yaml } from '@codemirror/lang-yaml';
import { EditorView } from '@codemirror/view';
import { useEffect, useState } from 'react';
import { type ScalarTag, stringify } from 'yaml';
import { faultIn } from '../../../../src/authoring/edit/apply-edits.ts';
import { sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import { YamlText } from '../../../../src/authoring/edit/yaml-text.ts';
import { messageOf } from '../../../../src/base/errors.ts';
import { ExactNumber, parseJson, writeJson } from '../../../../src/base/exact-json.ts';
import { useEditor, useUnfinished } from '../editor-context.ts';
import { CodeEditor, codeBoxClass } from './code-editor.tsx';
import { markExpressions } from './look.ts';

const LONG_NUMBERS: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  identify: (value) => value instanceof ExactNumber,
  resolve: (digits) => digits,
  stringify: ({ value }) => String(value),
};

function readYaml(source: string): unknown {
  const text = YamlText.of(source);
  const fault = faultIn(text);
  if (fault) throw new SyntaxError(fault);
  return text.value;
}

const LANGUAGES = {
  json: {
    extensions: [json(), EditorView.lineWrapping],
    read: (text: string): unknown => parseJson(text),
    write: (value: unknown) => writeJson(value, 2),
  },
  yaml: {
    extensions: [yaml(), markExpressions, EditorView.lineWrapping],
    read: readYaml,
    write: (value: unknown) =>
      stringify(value, { lineWidth: 0, aliasDuplicateObjects: false, customTags: [LONG_NUMBERS] }).trimEnd(),
  },
};

interface DataEditorProps {
  label: string;
  language: keyof typeof LANGUAGES;
  value: unknown;
  onChange(value: unknown): void;
}

/** Any value as text. Text that cannot be read is held as unfinished, so that nothing goes ahead with the old value. */
export function DataEditor({ label, language, value, onChange }: DataEditorProps) {
  const { extensions, read, write } = LANGUAGES[language];
  const [typed, setTyped] = useState<{ text: string; value: unknown }>();
  const [unfinished, setUnfinished] = useUnfinished(label);
  const { readOnly } = useEditor();
  // The value has changed from outside, as by undo.
  const isOvertaken = unfinished !== undefined && !sameValue(unfinished.over, value);
  useEffect(() => {
    if (isOvertaken) setUnfinished(undefined);
  });

  function type(text: string) {
    let next: unknown;
    try {
      next = text.trim() === '' ? undefined : read(text);
    } catch (error) {
      setTyped(undefined);
      return setUnfinished({ typed: text, over: value, fault: messageOf(error) });
    }
    setUnfinished(undefined);
    setTyped({ text, value: next });
    onChange(next);
  }

  const written = typed && sameValue(typed.value, value) ? typed.text : value === undefined ? '' : write(value);
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <CodeEditor
        label={label}
        value={unfinished ? String(unfinished.typed) : written}
        onChange={readOnly ? undefined : type}
        extensions={extensions}
        className={codeBoxClass}
      />
      {unfinished && <p className="text-danger text-xs">{unfinished.fault}</p>}
    </div>
  );
}
