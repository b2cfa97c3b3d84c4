import {
  ArrowDown,
  ArrowLeft,
  ArrowRight,
  ArrowUp,
  CopyPlus,
  EllipsisVertical,
  type LucideIcon,
  Plus,
  Trash2,
} from 'lucide-react';
import type { Path } from '../../../../src/base/source-place.ts';
import { samePath } from '../../../../src/base/value-paths.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { noteAction } from '../../ui/double-clicks.ts';
import { Menu, MenuItem } from '../../ui/menu.tsx';
import { duplicateEntry, duplicateStep, nudgeNode, removeNode } from '../draft/changes.ts';
import { flowAt, stepAt } from '../draft/outline.ts';
import { type Editor, useEditor } from '../editor-context.ts';
import { type EditorText, useEditorText } from '../messages.ts';
import { keyLabel } from '../shortcuts.ts';

export interface NodeAction {
  label: string;
  icon: LucideIcon;
  /** As `keysOf` spells them; the first is the one shown. */
  keys: string[];
  run(): void;
}

/** What can be done to the node at `path`: the one list behind its menu and its keys. */
export function nodeActions(
  { draft, forms, flows, isAdmin }: Editor,
  path: Path,
  text: EditorText,
  onAddStep: (position: Path) => void,
): NodeAction[] {
  const flow = flowAt(flows, path);
  const step = stepAt(flow, path);
  const remove = {
    label: text.delete,
    icon: Trash2,
    keys: ['Delete', 'Backspace'],
    run() {
      // The next node is selected in its place, so a double click would delete that too.
      noteAction();
      draft.change(({ data }) => removeNode(data, flows, path));
    },
  };
  if (!flow) return path.length > 0 && (isAdmin || path[0] !== 'service') ? [remove] : [];
  const position = step ? path.with(-1, Number(path.at(-1)) + 1) : [...flow.path, 'steps', flow.steps.length];
  const add = {
    label: step ? text.addStepAfter : text.addStep,
    icon: Plus,
    keys: ['A'],
    run: () => onAddStep(position),
  };
  if (!step && !samePath(path, flow.path)) return [add];
  const nudge = (label: string, icon: LucideIcon, key: string, by: -1 | 1) => ({
    label,
    icon,
    keys: [`Alt+${key}`],
    run: () => draft.change(({ data }) => nudgeNode(data, path, by)),
  });
  const duplicate = () =>
    draft.change(({ data }) => (step ? duplicateStep(flow, step, forms) : duplicateEntry(data, path)));
  return [
    add,
    { label: text.duplicate, icon: CopyPlus, keys: ['Mod+D'], run: duplicate },
    step ? nudge(text.moveUp, ArrowUp, 'ArrowUp', -1) : nudge(text.moveLeft, ArrowLeft, 'ArrowLeft', -1),
    step ? nudge(text.moveDown, ArrowDown, 'ArrowDown', 1) : nudge(text.moveRight, ArrowRight, 'ArrowRight', 1),
    remove,
  ];
}

export function NodeMenu({ actions }: { actions: NodeAction[] }) {
  const text = useEditorText();
  if (actions.length === 0) return null;
  const trigger = (
    <Button variant="ghost" size="sm" icon={EllipsisVertical} aria-label={text.nodeActions} className="w-6 px-0" />
  );
  return (
    <Menu trigger={trigger} side="right" align="start">
      {actions.map(({ label, icon, keys: [keys = ''], run }) => (
        <MenuItem key={label} icon={icon} danger={icon === Trash2} shortcut={keyLabel(keys)} onSelect={run}>
          {label}
        </MenuItem>
      ))}
    </Menu>
  );
}

export function DeleteButton() {
  const text = useEditorText();
  const editor = useEditor();
  const action = nodeActions(editor, editor.state.selected, text, () => {}).find(({ icon }) => icon === Trash2);
  return action && <IconButton size="sm" icon={Trash2} label={action.label} onClick={action.run} />;
}
