import { yaml } from '@codemirror/lang-yaml';
import { unifiedMergeView } from '@codemirror/merge';
import { EditorState } from '@codemirror/state';
import { EditorView, lineNumbers } from '@codemirror/view';
import { useMemo } from 'react';
import { cn } from '../../ui/cn.ts';
import { useEditorText } from '../messages.ts';
import { CodeEditor } from './code-editor.tsx';

interface DiffProps {
  label: string;
  before: string;
  after: string;
  className?: string;
}

export function DiffView({ label, before, after, className }: DiffProps) {
  const { codePhrases } = useEditorText();
  const extensions = useMemo(
    () => [
      yaml(),
      lineNumbers(),
      EditorView.lineWrapping,
      EditorState.phrases.of(codePhrases),
      unifiedMergeView({
        original: before,
        mergeControls: false,
        collapseUnchanged: before === after ? undefined : { margin: 3 },
        diffConfig: { timeout: 300 },
      }),
    ],
    [before, after, codePhrases],
  );
  return (
    <CodeEditor
      key={before + after}
      label={label}
      value={after}
      extensions={extensions}
      className={cn('overflow-hidden rounded-lg border', className)}
    />
  );
}
