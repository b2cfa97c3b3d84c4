import { useEffect, useEffectEvent } from 'react';
import { toast } from 'sonner';
import { keep, readKept } from '../../session/tab-storage.ts';
import { useSession } from '../../session/use-session.ts';
import type { Editor } from '../editor-context.ts';
import { useSavingText } from './messages.ts';

interface Kept {
  /** The id of the person who wrote it. Nobody else gets it back. */
  owner: string | undefined;
  source: string;
  base: string;
}

const keyOf = (id: string): string => `patchbay.draft.${id}`;

export const forgetDraft = (id: string): void => keep(keyOf(id), undefined);

/** Keeps an unsaved draft in this tab, through a reload or a sign-in that expires. */
export function useKeptDraft({ id, draft, readOnly }: Editor): void {
  const text = useSavingText();
  const owner = useSession().data?.user?.caller.id;
  const start = useEffectEvent(() => {
    const kept = readKept<Kept>(keyOf(id));
    if (!kept || kept.owner !== owner || readOnly || kept.source === draft.snapshot().source) forgetDraft(id);
    else {
      draft.load(kept.source, kept.base);
      toast(text.draftIsBack);
    }
    let last = draft.snapshot();
    return draft.subscribe(() => {
      const { source, base } = draft.snapshot();
      if (source === last.source && base === last.base) return;
      last = draft.snapshot();
      keep(keyOf(id), source === base ? undefined : ({ owner, source, base } satisfies Kept));
    });
  });
  useEffect(() => start(), []);
}
