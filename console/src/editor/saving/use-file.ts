import { useEffect, useState } from 'react';
import { ApiError, api } from '../../api/client.ts';
import { queryClient, refresh, useApi } from '../../api/hooks.ts';
import type { ApiResult } from '../../api/types.ts';
import type { Editor } from '../editor-context.ts';

const FILE = 'GET /api/editor/files/:id';
const POLL_MS = 3000;

export type SavedFile = ApiResult<typeof FILE>;

/** Keeps the draft and the saved file in step. */
export function useFile({ id, draft, state }: Editor, opened: SavedFile) {
  const [saving, setSaving] = useState(false);
  const { data: saved = opened } = useApi(FILE, { params: { id } }, { refetchInterval: POLL_MS });
  // With the file gone there is nothing to overwrite, and saving brings it back.
  const removed = saved.source === null;

  useEffect(() => {
    if (!saving && saved.source !== null) draft.follow(saved.source);
  }, [draft, saved.source, saving]);

  /** Gives `undefined` if the file has changed since the draft's base. */
  async function save(source: string, followRenames?: Record<string, string>) {
    const { base } = draft.settled();
    setSaving(true);
    try {
      const body = { source, base: removed ? null : base, followRenames };
      const result = await api('PUT /api/editor/files/:id', { params: { id }, body });
      // An answer that left the server before the save would look like someone else's change.
      await queryClient.cancelQueries({ queryKey: [FILE] });
      queryClient.setQueryData([FILE, { params: { id } }], {
        ...saved,
        source,
        version: result.version,
        broken: false,
      });
      draft.published(source, base);
      return result;
    } catch (error) {
      if (!(error instanceof ApiError && error.code === 'conflict')) throw error;
      await refresh(FILE);
      return undefined;
    } finally {
      setSaving(false);
      void refresh(
        FILE,
        'POST /api/editor/files/:id/check',
        'GET /api/editor/files/:id/versions',
        'GET /api/editor/files/:id/borrowed-tools',
      );
    }
  }

  return { saved, removed, outdated: !saving && !removed && saved.source !== state.base, save };
}

export type FileLink = ReturnType<typeof useFile>;
