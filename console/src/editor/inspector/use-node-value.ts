import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import { editValue } from '../../../../src/authoring/edit/edit-value.ts';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { valueAt } from '../../../../src/base/value-paths.ts';
import { noteAction } from '../../ui/double-clicks.ts';
import { mergeFormChange } from '../draft/merge.ts';
import { pathId } from '../draft/outline.ts';
import { useEditor, useTyped } from '../editor-context.ts';
import { asMap } from '../forms/schema-shapes.ts';

/** Gives the edits that a change of the node brings with it. `data` has the change, and `before` is the node without. */
type Follow = (data: PlainObject, before: unknown) => Edit[];

/** The map at `path`, for a form. Forms hand back the whole map, and the edit finds the few lines that differ. */
export function useNodeValue(path: Path, follow?: Follow): [PlainObject, (value: PlainObject) => void] {
  const { draft, state } = useEditor();
  const rendered = asMap(valueAt(state.data, path));
  const [value, show] = useTyped(rendered);
  function change(next: PlainObject) {
    // A double click on a row's Remove must not take the next row too.
    noteAction();
    draft.type(pathId(path), ({ data }) => {
      // A secret is passed on once it has been stored, and by then the node may have changed or gone.
      const current = valueAt(data, path);
      if (current === undefined) return undefined;
      const edit = { op: 'set', path, value: mergeFormChange(next, value, rendered, current) } as const;
      return { edits: [edit, ...(follow?.(asMap(editValue(data, edit)), current) ?? [])] };
    });
    show(next);
  }
  return [value, change];
}
