import type { PlainObject } from '../../../../src/base/plain-object.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { valueAt } from '../../../../src/definition/edit/paths.ts';
import { pathId } from '../draft/outline.ts';
import { useEditor, useTyped } from '../editor-context.ts';
import { asMap } from '../forms/schema-shapes.ts';

/** The map at `path`, for a form. Forms hand back the whole map, and the edit finds the few lines that differ. */
export function useNodeValue(path: Path): [PlainObject, (value: PlainObject) => void] {
  const { draft, state } = useEditor();
  const [value, show] = useTyped(asMap(valueAt(state.data, path)));
  function change(next: PlainObject) {
    draft.type(pathId(path), () => ({ edits: [{ op: 'set', path, value: next }] }));
    show(next);
  }
  return [value, change];
}
