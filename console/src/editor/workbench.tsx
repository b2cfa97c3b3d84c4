import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { Path } from '../../../src/base/source-place.ts';
import type { Forms } from '../../../src/serve/api/editor/form-schema.ts';
import { cn } from '../ui/cn.ts';
import { Page } from '../ui/page.tsx';
import { EditorCanvas } from './canvas/editor-canvas.tsx';
import { DebugPanel } from './debug/debug-panel.tsx';
import { nodeToInspect, traceRun } from './debug/run-trace.ts';
import { type Recorded, useDebugger } from './debug/use-debugger.ts';
import { useShownRun } from './debug/use-shown-run.ts';
import { hasUnsavedWork } from './draft/draft.ts';
import { nodeAt } from './draft/outline.ts';
import { EditorContext } from './editor-context.ts';
import { asText } from './forms/schema-shapes.ts';
import { HeaderActions, HeaderStatus } from './header.tsx';
import { useEditorText } from './messages.ts';
import { ConflictDialog } from './saving/conflict-dialog.tsx';
import { HistoryDialog } from './saving/history-dialog.tsx';
import { useKeptDraft } from './saving/kept-draft.ts';
import { LeaveGuard } from './saving/leave-guard.tsx';
import { Banners } from './saving/notices.tsx';
import { SaveDialog } from './saving/save-dialog.tsx';
import { type SavedFile, useFile } from './saving/use-file.ts';
import { useShortcuts } from './shortcuts.ts';
import { type PanelView, SidePanel } from './side-panel.tsx';
import { DebugRequestContext } from './triggers/try-trigger.tsx';
import { useEditorState } from './use-editor-state.ts';

interface WorkbenchProps {
  id: string;
  opened: SavedFile;
  forms: Forms;
  /** A recorded run to start debugging from. */
  recorded: Recorded | undefined;
}

export function Workbench({ id, opened, forms, recorded }: WorkbenchProps) {
  const text = useEditorText();
  const [query, setQuery] = useSearchParams();
  const [run, setRun] = useShownRun(recorded?.run);
  const [debugging, setDebugging] = useState(recorded !== undefined);
  const [dialog, setDialog] = useState<'save' | 'conflict' | 'history'>();
  const [view, setView] = useState<PanelView>(query.get('view') === 'yaml' || opened.broken ? 'yaml' : 'settings');
  const editor = useEditorState(id, opened, forms, run);
  const { draft, state, flows, checked, readOnly } = editor;
  useKeptDraft(editor);
  const file = useFile(editor, opened);
  const debug = useDebugger(editor, recorded, setRun);
  const unsaved = hasUnsavedWork(state) || file.removed;

  const ranFlow = useMemo(() => {
    // An included tool's run is recorded under the server that it comes from.
    const lender = run?.server === id ? 'service' : 'include';
    const own = flows.find(({ section, key }) => section === 'tools' && key === debug.ranKey);
    return own ?? (lender in state.data ? { path: [lender], steps: [] } : undefined);
  }, [id, run, flows, debug.ranKey, state.data]);
  const trace = useMemo(
    () => (run && debugging ? traceRun(ranFlow, run.steps, run.status, debug.ranFor) : undefined),
    [run, debugging, ranFlow, debug.ranFor],
  );
  const inspect = useEffectEvent(() => ranFlow && trace && draft.select(nodeToInspect(ranFlow, trace, state.selected)));
  const runToInspect = checked && run && `${run.id} ${run.status}`;
  useEffect(() => {
    if (runToInspect) inspect();
  }, [runToInspect]);

  // A link names a place in the file by its keys, as `?at=tools&at=refund`.
  const selectLinked = useEffectEvent(() => query.has('at') && draft.select(nodeAt(flows, query.getAll('at'))));
  useEffect(() => void selectLinked(), []);

  function showView(next: PanelView) {
    setView(next);
    const changed = new URLSearchParams(query);
    if (next === 'yaml') changed.set('view', next);
    else changed.delete('view');
    setQuery(changed, { replace: true });
  }

  function show(path: Path, next: PanelView = path.length === 0 ? 'yaml' : view) {
    setDialog(undefined);
    draft.select(nodeAt(flows, path));
    showView(next);
  }

  async function save() {
    // A name or a secret is passed on when its field is left.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    await draft.final();
    if (!readOnly) setDialog(file.outdated ? 'conflict' : 'save');
  }

  function debugRequest(key: string, request: string, trigger: string) {
    debug.load(key, request, trigger);
    setDebugging(true);
  }

  function openForm() {
    showView('settings');
    requestAnimationFrame(() =>
      document.querySelector<HTMLElement>('[data-form] :is(input, textarea, .cm-content)')?.focus(),
    );
  }

  useShortcuts({
    'Mod+S': save,
    'Mod+Z': () => readOnly || draft.undo(),
    'Mod+Shift+Z': () => draft.redo(),
    'Mod+Y': () => draft.redo(),
    'Mod+Enter': () => (debugging && !readOnly ? debug.start() : setDebugging(true)),
  });

  const close = () => setDialog(undefined);
  const conflict = () => setDialog('conflict');
  function closeAfterLoad() {
    close();
    if (draft.snapshot().unreadable) showView('yaml');
  }

  return (
    <EditorContext value={editor}>
      <Page
        title={asText(state.data.name) || id}
        parent={{ label: text.workflows, to: '/' }}
        badges={
          <HeaderStatus
            unsaved={unsaved}
            version={file.outdated || file.saved.broken ? null : file.saved.version}
            onProblem={({ path }) => show(path)}
          />
        }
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
        <Banners file={file} onReview={conflict} />
        <div className="flex min-h-0 flex-1 max-md:flex-col max-md:overflow-y-auto">
          {/* A finger on the canvas pans it, so on a phone the form must begin on the screen. */}
          <div
            className={cn(
              'flex min-w-0 flex-col max-md:shrink-0 md:flex-1',
              debugging ? 'max-md:h-128' : 'max-md:h-3/5',
            )}
          >
            <EditorCanvas trace={trace} onOpen={openForm} />
            {debugging && <DebugPanel debug={debug} trace={trace} onShow={show} onClose={() => setDebugging(false)} />}
          </div>
          <DebugRequestContext value={debugRequest}>
            <SidePanel view={view} onView={showView} />
          </DebugRequestContext>
        </div>
      </Page>
      {dialog === 'save' && <SaveDialog file={file} onClose={close} onConflict={conflict} onShow={show} />}
      {dialog === 'conflict' && <ConflictDialog file={file} onClose={closeAfterLoad} />}
      {dialog === 'history' && <HistoryDialog file={file} onClose={closeAfterLoad} onConflict={conflict} />}
      <LeaveGuard />
    </EditorContext>
  );
}
