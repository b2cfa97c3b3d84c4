import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { Forms } from '../../../src/api/editor/form-schema.ts';
import type { Problem } from '../../../src/definition/problems.ts';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { Button } from '../ui/button.tsx';
import { Page } from '../ui/page.tsx';
import { Notice } from '../ui/states.tsx';
import { EditorCanvas } from './canvas/editor-canvas.tsx';
import { DebugPanel } from './debug/debug-panel.tsx';
import { nodeToInspect, traceRun } from './debug/run-trace.ts';
import { useDebugger } from './debug/use-debugger.ts';
import { useShownRun } from './debug/use-shown-run.ts';
import { nodeAt } from './draft/outline.ts';
import { EditorContext } from './editor-context.ts';
import { asText } from './forms/schema-shapes.ts';
import { HeaderActions, HeaderStatus } from './header.tsx';
import { useEditorText } from './messages.ts';
import { ConflictDialog } from './saving/conflict-dialog.tsx';
import { HistoryDialog } from './saving/history-dialog.tsx';
import { LeaveGuard } from './saving/leave-guard.tsx';
import { useSavingText } from './saving/messages.ts';
import { SaveDialog } from './saving/save-dialog.tsx';
import { type SavedFile, useFile } from './saving/use-file.ts';
import { useShortcuts } from './shortcuts.ts';
import { type PanelView, SidePanel } from './side-panel.tsx';
import { useEditorState } from './use-editor-state.ts';

interface WorkbenchProps {
  id: string;
  opened: SavedFile;
  forms: Forms;
  /** A recorded run to start debugging from. */
  recorded: RunRecord | undefined;
}

export function Workbench({ id, opened, forms, recorded }: WorkbenchProps) {
  const text = useEditorText();
  const savingText = useSavingText();
  const [query, setQuery] = useSearchParams();
  const [run, setRun] = useShownRun(recorded);
  const [debugging, setDebugging] = useState(recorded !== undefined);
  const [dialog, setDialog] = useState<'save' | 'conflict' | 'history'>();
  const [view, setView] = useState<PanelView>(query.get('view') === 'yaml' || opened.broken ? 'yaml' : 'settings');
  const editor = useEditorState(id, opened, forms, run);
  const { draft, state, flows, checked, readOnly } = editor;
  const file = useFile(id, opened, draft);
  const debug = useDebugger(editor, setRun);
  const unsaved = state.source !== file.base;

  const ranFlow = useMemo(() => {
    // An included tool's run is recorded under the server that it comes from.
    const lender = run?.server === id ? 'service' : 'include';
    const own = flows.find(({ section, key }) => section === 'tools' && (checked?.names[key] ?? key) === run?.tool);
    return own ?? (lender in state.data ? { path: [lender], steps: [] } : undefined);
  }, [id, run, flows, checked, state.data]);
  const trace = useMemo(
    () => (run && debugging ? traceRun(ranFlow, run.steps, run.status) : undefined),
    [run, debugging, ranFlow],
  );
  const inspect = useEffectEvent(() => ranFlow && trace && draft.select(nodeToInspect(ranFlow, trace, state.selected)));
  const runToInspect = checked && run && `${run.id} ${run.status}`;
  useEffect(() => {
    if (runToInspect) inspect();
  }, [runToInspect]);

  function showView(next: PanelView) {
    setView(next);
    const changed = new URLSearchParams(query);
    if (next === 'yaml') changed.set('view', next);
    else changed.delete('view');
    setQuery(changed, { replace: true });
  }

  function showProblem({ path }: Problem) {
    setDialog(undefined);
    draft.select(nodeAt(flows, path));
    if (path.length === 0) showView('yaml');
  }

  async function save() {
    // A name or a secret is passed on when its field is left.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    await draft.final();
    if (!readOnly) setDialog(file.outdated ? 'conflict' : 'save');
  }

  function openForm() {
    showView('settings');
    requestAnimationFrame(() =>
      document.querySelector<HTMLElement>('[data-form] :is(input, textarea, .cm-content)')?.focus(),
    );
  }

  useShortcuts({
    'Mod+S': save,
    'Mod+Z': () => draft.undo(),
    'Mod+Shift+Z': () => draft.redo(),
    'Mod+Y': () => draft.redo(),
    'Mod+Enter': () => (debugging && !readOnly ? debug.start() : setDebugging(true)),
  });

  const close = () => setDialog(undefined);
  const conflict = () => setDialog('conflict');
  function closeConflict() {
    close();
    if (draft.snapshot().unreadable) showView('yaml');
  }

  return (
    <EditorContext value={editor}>
      <Page
        title={asText(state.data.name) || id}
        parent={{ label: text.workflows, to: '/' }}
        badges={<HeaderStatus unsaved={unsaved} version={file.saved.version} onProblem={showProblem} />}
        actions={
          <HeaderActions
            unsaved={unsaved}
            debugging={debugging}
            onHistory={() => setDialog('history')}
            onDebug={() => setDebugging(!debugging)}
            onSave={save}
          />
        }
        className="overflow-hidden"
      >
        {file.outdated && unsaved && (
          <Notice
            tone="warn"
            className="rounded-none border-b px-5"
            action={
              <Button size="sm" onClick={conflict}>
                {savingText.review}
              </Button>
            }
          >
            {savingText.outdated}
          </Notice>
        )}
        {file.saved.source === null && (
          <Notice tone="warn" className="rounded-none border-b px-5">
            {savingText.removed}
          </Notice>
        )}
        <div className="flex min-h-0 flex-1">
          <div className="flex min-w-0 flex-1 flex-col">
            <EditorCanvas trace={trace} onOpen={openForm} />
            {debugging && <DebugPanel debug={debug} trace={trace} onClose={() => setDebugging(false)} />}
          </div>
          <SidePanel view={view} onView={showView} />
        </div>
      </Page>
      {dialog === 'save' && <SaveDialog file={file} onClose={close} onConflict={conflict} onProblem={showProblem} />}
      {dialog === 'conflict' && <ConflictDialog file={file} onClose={closeConflict} />}
      {dialog === 'history' && <HistoryDialog file={file} onClose={close} onConflict={conflict} />}
      <LeaveGuard hasUnsavedWork={() => draft.settled().source !== file.base} />
    </EditorContext>
  );
}
