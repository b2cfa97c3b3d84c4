import { keepPreviousData } from '@tanstack/react-query';
import { useMemo, useState, useSyncExternalStore } from 'react';
import { toast } from 'sonner';
import { YamlText } from '../../../src/authoring/edit/yaml-text.ts';
import type { Forms } from '../../../src/serve/api/editor/form-schema.ts';
import type { RunRecord } from '../../../src/store/run-record.ts';
import type { Problem } from '../../../src/workflow/definition/problems.ts';
import { useApi } from '../api/hooks.ts';
import { useCan } from '../session/use-session.ts';
import { Draft } from './draft/draft.ts';
import { outlineOf } from './draft/outline.ts';
import { type Editor, useDebounced } from './editor-context.ts';
import type { SavedFile } from './saving/use-file.ts';

const NO_PROBLEMS: Problem[] = [];

export function useEditorState(id: string, opened: SavedFile, forms: Forms, run: RunRecord | undefined): Editor {
  const [draft] = useState(() => {
    YamlText.readBy(forms.written);
    return new Draft(opened.source ?? '', [], toast.error);
  });
  const state = useSyncExternalStore(draft.subscribe, draft.snapshot);
  const flows = useMemo(() => outlineOf(state.data, forms), [state.data, forms]);
  const body = { source: useDebounced(state.source, 250) };
  const { data: checked } = useApi(
    'POST /api/editor/files/:id/check',
    { params: { id }, body },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  const { url, editorsConnect } = opened;
  const isAdmin = useCan('admin');
  const editable = useCan('editor');
  return useMemo(
    () => ({
      id,
      url,
      forms,
      draft,
      state,
      flows,
      readOnly: !editable,
      isAdmin,
      newConnections: forms.connections.filter(({ editorSettings }) => isAdmin || (editorsConnect && editorSettings)),
      checked,
      problems: checked?.problems ?? NO_PROBLEMS,
      run,
    }),
    [id, url, forms, draft, state, flows, editable, isAdmin, editorsConnect, checked, run],
  );
}
