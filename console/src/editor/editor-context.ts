import { createContext, useContext, useEffect, useState } from 'react';
import type { Forms } from '../../../src/api/editor/form-schema.ts';
import type { Problem } from '../../../src/definition/problems.ts';
import type { RunRecord } from '../../../src/store/run-record.ts';
import type { ApiResult } from '../api/types.ts';
import type { Draft, DraftState } from './draft/draft.ts';
import type { Flow } from './draft/outline.ts';

export type Checked = ApiResult<'POST /api/editor/files/:id/check'>;

export interface Editor {
  id: string;
  url: string;
  forms: Forms;
  draft: Draft;
  state: DraftState;
  flows: Flow[];
  readOnly: boolean;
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

export function useDebounced<Value>(value: Value, delayMs: number): Value {
  const [rested, setRested] = useState(value);
  useEffect(() => {
    const timer = setTimeout(setRested, delayMs, value);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return rested;
}
