import { type KeyboardEvent, useMemo, useState } from 'react';
import type { Path } from '../../../../src/base/source-place.ts';
import type { Problem } from '../../../../src/workflow/definition/problems.ts';
import { Notice } from '../../ui/states.tsx';
import type { Trace } from '../debug/run-trace.ts';
import { addFlow, addStep, moveNode } from '../draft/changes.ts';
import { flowAt, nodeAt, pathId } from '../draft/outline.ts';
import { useEditor } from '../editor-context.ts';
import { kindLabel, kindSummary } from '../kind-text.ts';
import { useEditorText } from '../messages.ts';
import { keysOf } from '../shortcuts.ts';
import { CanvasContext, type CanvasState } from './canvas-context.ts';
import { CanvasToolbar } from './canvas-toolbar.tsx';
import { describeCard } from './card-text.ts';
import { dropTarget } from './drop-target.ts';
import { type BoxNode, FlowCanvas } from './flow-canvas.tsx';
import { cardToward, layOut } from './layout.ts';
import { lookOf } from './looks.ts';
import { NodeMenu, nodeActions } from './node-actions.tsx';
import { Picker } from './picker.tsx';
import { useView, ZoomButtons } from './viewport.tsx';

const DIRECTIONS: Record<string, [number, number]> = {
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
};

export function EditorCanvas({ trace, onOpen }: { trace: Trace | undefined; onOpen(): void }) {
  const text = useEditorText();
  const editor = useEditor();
  const { id, draft, state, flows, forms, problems } = editor;
  const editable = !editor.readOnly && !state.unreadable;
  const layout = useMemo(() => layOut(state.data, flows, editable), [state.data, flows, editable]);
  const { area, onInit } = useView(layout, state.selected);
  const [adding, setAdding] = useState<Path>();
  const [lifted, setLifted] = useState<Pick<BoxNode, 'id' | 'position'>>();
  const selected = pathId(state.selected);
  const selectedBox = layout.boxes.find((box) => box.id === selected);

  const faults = useMemo(() => {
    const errorsLast = problems.toSorted((a, b) => b.severity.localeCompare(a.severity));
    return new Map<string, Problem['severity']>(
      errorsLast.map(({ path, severity }) => [pathId(nodeAt(flows, path)), severity]),
    );
  }, [problems, flows]);

  function addStepAt(position: Path) {
    // The picker hands the focus back to whatever had it.
    area.current?.focus();
    setAdding(position);
  }

  function press(event: KeyboardEvent) {
    const onCanvas =
      event.target instanceof HTMLElement && (event.target === area.current || event.target.dataset.card);
    if (!onCanvas) return;
    const keys = keysOf(event);
    const direction = DIRECTIONS[keys];
    const action =
      editable && nodeActions(editor, state.selected, text, addStepAt).find((each) => each.keys.includes(keys));
    if (!direction && !action && keys !== 'Enter') return;
    event.preventDefault();
    // The card that has the focus may be about to move or go, so the canvas holds it.
    area.current?.focus();
    if (action) action.run();
    else if (direction)
      draft.select(selectedBox ? (cardToward(layout, selected, ...direction)?.path ?? state.selected) : []);
    else onOpen();
  }

  function drop({ id: dragged, position }: BoxNode) {
    const target = dropTarget(layout, dragged, position);
    setLifted(undefined);
    if (target) draft.change(() => moveNode(target.from, target.to));
  }

  const editing: CanvasState['editing'] = {
    dropTarget: lifted && dropTarget(layout, lifted.id, lifted.position)?.slot,
    onAddStep: addStepAt,
    onAddTool() {
      draft.change(({ data }) => addFlow(data, 'tools', forms));
      onOpen();
    },
    menuFor: (path) => <NodeMenu actions={nodeActions(editor, path, text, addStepAt)} />,
  };
  const canvas = {
    serverId: id,
    selected,
    trace,
    faults,
    onSelect: (path: Path) => draft.select(path),
    editing: editable ? editing : undefined,
  };
  const addingTo = adding && flowAt(flows, adding);
  return (
    <section
      ref={area}
      id="canvas"
      aria-label={text.canvas}
      tabIndex={0}
      onKeyDown={press}
      className="relative min-h-0 flex-1 outline-none"
    >
      <CanvasContext value={canvas}>
        <FlowCanvas
          layout={layout}
          lifted={lifted}
          panOnScroll
          onInit={onInit}
          onNodeDrag={(_, node) => setLifted({ id: node.id, position: node.position })}
          onNodeDragStop={(_, node) => drop(node)}
          onNodeDoubleClick={onOpen}
        >
          <CanvasToolbar editable={editable} />
          <ZoomButtons />
        </FlowCanvas>
      </CanvasContext>
      {state.unreadable && (
        <Notice tone="warn" className="absolute right-3 bottom-2 left-14 text-xs [&_svg]:mt-0">
          {text.unreadable}
        </Notice>
      )}
      <p aria-live="polite" className="sr-only">
        {selectedBox?.content.type === 'card' && describeCard(selectedBox.content.card, text, id).title}
      </p>
      {addingTo && (
        <Picker
          title={text.addStep}
          onClose={() => setAdding(undefined)}
          items={forms.steps.map((form) => ({
            key: form.name,
            look: lookOf(form.display),
            title: kindLabel(form, text),
            detail: kindSummary(form, text),
            onPick: () => draft.change(({ data }) => addStep(data, addingTo, adding, form, forms)),
          }))}
        />
      )}
    </section>
  );
}
