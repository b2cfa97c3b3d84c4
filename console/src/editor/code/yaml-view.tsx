import { indentWithTab } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { foldGutter } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, highlightActiveLine, keymap, lineNumbers } from '@codemirror/view';
import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { YamlText } from '../../../../src/authoring/edit/yaml-text.ts';
import type { Problem } from '../../../../src/workflow/definition/problems.ts';
import { useEditor, useTyped } from '../editor-context.ts';
import { useEditorText } from '../messages.ts';
import { ProblemList } from '../problem-list.tsx';
import { CodeEditor } from './code-editor.tsx';
import { markExpressions } from './look.ts';

const BOM = /^\uFEFF/;

function rangeOf({ state: { doc } }: EditorView, { line, column }: Problem) {
  const { from, to } = doc.line(Math.min(line, doc.lines));
  return { from: Math.min(from + column - 1, to), to };
}

function reveal(view: EditorView, anchor: number): void {
  view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) });
}

export function YamlView() {
  const text = useEditorText();
  const { draft, state, problems, readOnly } = useEditor();
  const [view, setView] = useState<EditorView | null>();
  const [shown, setShown] = useTyped(state.source.replace(BOM, ''));
  const extensions = useMemo(
    () => [
      yaml(),
      lineNumbers(),
      foldGutter(),
      highlightActiveLine(),
      markExpressions,
      keymap.of([indentWithTab, ...searchKeymap]),
      EditorState.phrases.of(text.codePhrases),
    ],
    [text],
  );

  function type(typed: string) {
    setShown(typed);
    // The view knows only LF and no BOM; the file keeps what it had.
    draft.type('yaml', ({ source }) => ({
      source: (BOM.exec(source)?.[0] ?? '') + typed.replaceAll('\n', /\r?\n/.exec(source)?.[0] ?? '\n'),
    }));
  }

  useEffect(() => {
    if (!view) return;
    const diagnostics = problems.map((problem) => ({
      ...rangeOf(view, problem),
      severity: problem.severity,
      message: `${problem.message} ${problem.remedy}`,
    }));
    view.dispatch(setDiagnostics(view.state, diagnostics));
  }, [view, problems]);

  const follow = useEffectEvent((editor: EditorView, selected: typeof state.selected) => {
    const entry = YamlText.of(editor.state.doc.toString()).trail(selected).at(-1);
    if (entry && !editor.hasFocus) reveal(editor, entry.start);
  });
  useEffect(() => {
    if (view) follow(view, state.selected);
  }, [view, state.selected]);

  // A broken file opens at its error.
  const firstError = state.canUndo ? undefined : problems.find(({ severity }) => severity === 'error');
  useEffect(() => {
    if (view && firstError && !view.hasFocus && draft.snapshot().selected.length === 0)
      reveal(view, rangeOf(view, firstError).from);
  }, [view, firstError, draft]);

  function goTo(problem: Problem) {
    if (!view) return;
    reveal(view, rangeOf(view, problem).from);
    view.focus();
  }

  return (
    <div className="flex h-full flex-col">
      <CodeEditor
        ref={setView}
        label={text.yamlFile}
        value={shown}
        onChange={readOnly ? undefined : type}
        extensions={extensions}
        className="flex-1"
      />
      {problems.length > 0 && (
        <ProblemList problems={problems} onChoose={goTo} className="max-h-44 shrink-0 overflow-y-auto border-t p-1" />
      )}
    </div>
  );
}
