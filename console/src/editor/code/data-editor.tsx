import { json } from '@codemirror/lang-json';
import { yaml } from '@codemirror/lang-yaml';
import { EditorView } from '@codemirror/view';
import { useState } from 'react';
import { parse, stringify } from 'yaml';
import { messageOf } from '../../../../src/base/errors.ts';
import { sameValue } from '../../../../src/definition/edit/edit-value.ts';
import { useEditor } from '../editor-context.ts';
import { CodeEditor, codeBoxClass } from './code-editor.tsx';
import { markExpressions } from './look.ts';

const LANGUAGES = {
  json: {
    extensions: [json(), EditorView.lineWrapping],
    read: (text: string): unknown => JSON.parse(text),
    write: (value: unknown) => JSON.stringify(value, null, 2),
  },
  yaml: {
    extensions: [yaml(), markExpressions, EditorView.lineWrapping],
    read: (text: string): unknown => parse(text, { prettyErrors: false, logLevel: 'error' }),
    write: (value: unknown) => stringify(value, { lineWidth: 0, aliasDuplicateObjects: false }).trimEnd(),
  },
};

interface DataEditorProps {
  label: string;
  language: keyof typeof LANGUAGES;
  value: unknown;
  onChange(value: unknown): void;
}

/** Any value as text. While the text cannot be read, the value stays what it last was. */
export function DataEditor({ label, language, value, onChange }: DataEditorProps) {
  const { extensions, read, write } = LANGUAGES[language];
  const [typed, setTyped] = useState<{ text: string; value: unknown; fault?: string }>();
  const { readOnly } = useEditor();
  const current = typed && sameValue(typed.value, value) ? typed : undefined;

  function type(text: string) {
    try {
      const next = text.trim() === '' ? undefined : read(text);
      setTyped({ text, value: next });
      onChange(next);
    } catch (error) {
      setTyped({ text, value, fault: messageOf(error) });
    }
  }

  const text = current?.text ?? (value === undefined ? '' : write(value));
  return (
    <div className="flex min-w-0 flex-col gap-1">
      <CodeEditor
        label={label}
        value={text}
        onChange={readOnly ? undefined : type}
        extensions={extensions}
        className={codeBoxClass}
      />
      {current?.fault && <p className="text-danger text-xs">{current.fault}</p>}
    </div>
  );
}
