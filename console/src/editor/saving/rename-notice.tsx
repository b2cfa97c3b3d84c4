import { useMemo, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { noteAction } from '../../ui/double-clicks.ts';
import { Notice } from '../../ui/states.tsx';
import { readData } from '../draft/draft.ts';
import { typedRenames } from '../draft/typed-renames.ts';
import { useEditor } from '../editor-context.ts';
import { useSavingText } from './messages.ts';

/** Asks about one rename at a time, since following one changes what the next must edit. Nothing when all are settled. */
export function useRenameNotice() {
  const text = useSavingText();
  const { id, draft, state, forms } = useEditor();
  const [left, setLeft] = useState<string[]>([]);
  const renames = useMemo(
    () => (state.unreadable ? [] : typedRenames(readData(state.base) ?? {}, state.data, id, forms)),
    [id, state.base, state.data, state.unreadable, forms],
  );
  const rename = renames.find(({ old, name }) => !left.includes(`${old} ${name}`));
  if (!rename) return undefined;
  const { old, name, edits } = rename;
  const choice = (label: string, choose: () => void) => (
    <Button
      size="sm"
      onClick={() => {
        noteAction();
        choose();
      }}
    >
      {label}
    </Button>
  );
  const choices = (
    <>
      {choice(text.updateUses, () => draft.change(() => ({ edits })))}
      {choice(text.leaveUses, () => setLeft([...left, `${old} ${name}`]))}
    </>
  );
  return (
    <Notice tone="danger" action={choices}>
      {text.typedRename(old, name)}
    </Notice>
  );
}
