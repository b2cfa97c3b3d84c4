import { useEffect, useEffectEvent, useState } from 'react';
import { ApiError, api } from '../../api/client.ts';
import { queryClient, refresh, useApi } from '../../api/hooks.ts';
import type { ApiResult } from '../../api/types.ts';
import type { Draft } from '../draft/draft.ts';

const FILE = 'GET /api/editor/files/:id';
const POLL_MS = 3000;

export type SavedFile = ApiResult<typeof FILE>;

/** Drafts whose editor closed without the person leaving, as when their sign-in expired. */
const interrupted = new Map<string, { source: string; base: string | null }>();

/** Keeps the draft and the saved file in step. `base` is the saved text that the draft was made from. */
export function useFile(id: string, opened: SavedFile, draft: Draft) {
  const [base, setBase] = useState(opened.source);
  const [saving, setSaving] = useState(false);
  const { data: saved = opened } = useApi(FILE, { params: { id } }, { refetchInterval: POLL_MS });

  function adopt(source: string, madeFrom: string | null = source) {
    draft.change(() => ({ source }));
    setBase(madeFrom);
  }

  const follow = useEffectEvent((now: string | null) => {
    const { source } = draft.settled();
    // With the file gone there is nothing to overwrite, and saving brings it back.
    if (now === null || now === source) setBase(now);
    else if (source === base) adopt(now);
  });
  useEffect(() => {
    if (!saving) follow(saved.source);
  }, [saved.source, saving]);

  const keep = useEffectEvent(() => {
    const { source } = draft.settled();
    if (source !== base && location.pathname === `/servers/${id}`) interrupted.set(id, { source, base });
  });
  useEffect(() => {
    const kept = interrupted.get(id);
    interrupted.delete(id);
    if (kept) adopt(kept.source, kept.base);
    return () => keep();
  }, [id]);

  /** Gives the new version, or `undefined` if the file has changed since `base`. */
  async function save(source: string): Promise<number | undefined> {
    setSaving(true);
    try {
      const { version } = await api('PUT /api/editor/files/:id', { params: { id }, body: { source, base } });
      // An answer that left the server before the save would look like someone else's change.
      await queryClient.cancelQueries({ queryKey: [FILE] });
      queryClient.setQueryData([FILE, { params: { id } }], { ...saved, source, version });
      setBase(source);
      return version;
    } catch (error) {
      if (error instanceof ApiError && error.code === 'conflict') return undefined;
      throw error;
    } finally {
      await refresh(FILE, 'GET /api/editor/files/:id/versions', 'GET /api/editor/files/:id/borrowed-tools');
      setSaving(false);
    }
  }

  return { base, saved, outdated: !saving && saved.source !== null && saved.source !== base, save, adopt };
}

export type FileLink = ReturnType<typeof useFile>;
