import { toast } from 'sonner';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useCommon } from '../../ui/messages.ts';
import { Notice } from '../../ui/states.tsx';
import { DiffView } from '../code/diff-view.tsx';
import { mergeTexts } from '../draft/merge.ts';
import { useEditor } from '../editor-context.ts';
import { useSavingText } from './messages.ts';
import type { FileLink } from './use-file.ts';

/** There is no "overwrite": the other change is merged into the draft, or replaces it. */
export function ConflictDialog({ file, onClose }: { file: FileLink; onClose(): void }) {
  const text = useSavingText();
  const common = useCommon();
  const { draft, state } = useEditor();
  const { base } = state;
  const theirs = file.saved.source ?? base;
  const { conflict, source: merged } = mergeTexts(state.source, base, theirs, text);

  function take(source: string, message: string) {
    draft.load(source, theirs);
    toast(message);
    onClose();
  }

  const footer = (
    <>
      <Button className="mr-auto" onClick={() => take(theirs, text.discarded)}>
        {text.discardMine}
      </Button>
      <Button onClick={onClose}>{common.cancel}</Button>
      <Button variant="primary" onClick={() => take(merged, conflict ? text.mergedWithMarks : text.merged)}>
        {text.merge}
      </Button>
    </>
  );
  return (
    <Dialog size="lg" title={text.conflictTitle} description={text.conflictHint} onClose={onClose} footer={footer}>
      <DiffView label={text.theirChange} before={base} after={theirs} className="[&_.cm-editor]:max-h-[46vh]" />
      <Notice tone={conflict ? 'warn' : 'ok'}>{conflict ? text.overlaps : text.mergesCleanly}</Notice>
    </Dialog>
  );
}
