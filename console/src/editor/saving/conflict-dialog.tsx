import { merge } from 'node-diff3';
import { toast } from 'sonner';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useCommon } from '../../ui/messages.ts';
import { Notice } from '../../ui/states.tsx';
import { DiffView } from '../code/diff-view.tsx';
import { useEditor } from '../editor-context.ts';
import { useSavingText } from './messages.ts';
import type { FileLink } from './use-file.ts';

const linesOf = (text: string): string[] => text.split(/\r?\n/);

/** There is no "overwrite": the other change is merged into the draft, or replaces it. */
export function ConflictDialog({ file, onClose }: { file: FileLink; onClose(): void }) {
  const text = useSavingText();
  const common = useCommon();
  const { state } = useEditor();
  const [base, theirs] = [file.base ?? '', file.saved.source ?? ''];
  const { conflict, result } = merge(linesOf(state.source), linesOf(base), linesOf(theirs), {
    label: { a: text.mine, b: text.theirs },
  });

  function take(source: string, message: string) {
    file.adopt(source, theirs);
    toast(message);
    onClose();
  }

  const merged = result.join(theirs.includes('\r\n') ? '\r\n' : '\n');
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
