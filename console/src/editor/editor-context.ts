import { createContext, useContext, useEffect, useState } from 'react';
import type { ConnectionForm, Forms } from '../../../src/serve/api/editor/form-schema.ts';
import type { RunRecord } from '../../../src/store/run-record.ts';
import type { Problem } from '../../../src/workflow/definition/problems.ts';
import type { ApiResult } from '../api/types.ts';
import type { Draft, DraftState } from './draft/draft.ts';
import type { Flow } from './draft/outline.ts';
import { isSameField, type Unfinished } from './draft/unfinished.ts';

export type Checked = ApiResult<'POST /api/editor/files/:id/check'>;

export interface Editor {
  id: string;
  url: string;
  forms: Forms;
  draft: Draft;
  state: DraftState;
  flows: Flow[];
  readOnly: boolean;
  /** Secrets, services and most connections are for admins alone. */
  isAdmin: boolean;
  /** The kinds of connection that this person can add. */
  newConnections: ConnectionForm[];
  /** What the server last said of the text. It follows a moment behind the typing. */
  checked: Checked | undefined;
  problems: Problem[];
  /** The run that the canvas shows. */
  run: RunRecord | undefined;
}

export const EditorContext = createContext<Editor | undefined>(undefined);

export function useEditor(): Editor {
  const editor = useContext(EditorContext);
  if (!editor) throw new Error('This component belongs inside the editor.');
  return editor;
}

/** Shows what is being typed in place of `value`, until the draft has taken it in. */
export function useTyped<Value>(value: Value): [Value, (typed: Value) => void] {
  const { state, draft } = useEditor();
  const [typed, setTyped] = useState<{ over: DraftState; value: Value }>();
  return [typed?.over === state ? typed.value : value, (next) => setTyped({ over: draft.snapshot(), value: next })];
}

/** Holds what fields cannot pass on yet, by label, for fields that are not part of the draft. */
export const UnfinishedContext = createContext<
  { entries: ReadonlyMap<string, Unfinished>; set(label: string, entry: Unfinished | undefined): void } | undefined
>(undefined);

/**
 * What a field cannot pass on yet. It outlives the field, and holds up a save or a run. `field` must be unique among the
 * forms that can be opened from the selected node.
 */
export function useUnfinished(
  label: string,
  field = label,
): [Unfinished | undefined, (entry: Unfinished | undefined) => void] {
  const { state, draft } = useEditor();
  const own = useContext(UnfinishedContext);
  if (own) return [own.entries.get(field), (entry) => own.set(field, entry)];
  const place = { node: state.selected, field };
  return [
    state.unfinished.find((held) => isSameField(held, place)),
    (entry) => draft.setUnfinished(place, entry && { ...entry, label }),
  ];
}

export function useDebounced<Value>(value: Value, delayMs: number): Value {
  const [rested, setRested] = useState(value);
  useEffect(() => {
    const timer = setTimeout(setRested, delayMs, value);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return rested;
}
