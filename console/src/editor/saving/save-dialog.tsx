import { useMutation } from '@tanstack/react-query';
import { Coins } from 'lucide-react';
import { useEffect, useRef } from 'react';
import { toast } from 'sonner';
import type { Problem } from '../../../../src/definition/problems.ts';
import { useApi } from '../../api/hooks.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { useCommon } from '../../ui/messages.ts';
import { Notice } from '../../ui/states.tsx';
import { DiffView } from '../code/diff-view.tsx';
import { useEditor } from '../editor-context.ts';
import { ProblemList } from '../problem-list.tsx';
import { useSavingText } from './messages.ts';
import type { FileLink } from './use-file.ts';

interface SaveDialogProps {
  file: FileLink;
  onClose(): void;
  onConflict(): void;
  onProblem(problem: Problem): void;
}

/** Saving publishes, so it first shows what changes and what `check` has to say. */
export function SaveDialog({ file, onClose, onConflict, onProblem }: SaveDialogProps) {
  const text = useSavingText();
  const format = useFormat();
  const common = useCommon();
  const {
    id,
    state: { source },
  } = useEditor();
  const review = useApi('POST /api/editor/files/:id/review', { params: { id }, body: { source } }, { gcTime: 0 });
  const saving = useMutation({
    mutationFn: () => file.save(source),
    onSuccess(version) {
      if (version === undefined) return onConflict();
      toast.success(text.published(version));
      onClose();
    },
  });
  const problems = review.data?.problems ?? [];
  const cost = review.data?.cost;
  const broken = problems.some(({ severity }) => severity === 'error');
  const error = saving.error ?? review.error;
  const ready = !review.isPending && !broken;
  const publish = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (ready) publish.current?.focus();
  }, [ready]);

  const footer = (
    <>
      <Button onClick={onClose}>{common.cancel}</Button>
      <Button
        ref={publish}
        type="submit"
        variant="primary"
        busy={review.isPending || saving.isPending}
        disabled={broken}
      >
        {text.publish}
      </Button>
    </>
  );
  return (
    <Dialog
      size="lg"
      title={text.saveTitle}
      description={text.saveHint(id)}
      onClose={onClose}
      onSubmit={() => saving.mutate()}
      footer={footer}
    >
      {error && <Notice tone="danger">{error.message}</Notice>}
      {broken && <Notice tone="danger">{text.fixFirst}</Notice>}
      {review.data && problems.length === 0 && <Notice tone="ok">{text.noProblems}</Notice>}
      {problems.length > 0 && (
        <ProblemList
          problems={problems}
          onChoose={onProblem}
          className="max-h-48 overflow-y-auto rounded-lg border p-1"
        />
      )}
      {cost && cost.tools > 0 && (
        <p className="flex items-center gap-2 text-muted text-xs">
          <Coins />
          {text.cost(format.number(cost.tokens), cost.listed)} {cost.partial && text.costIsPartial}
        </p>
      )}
      <DiffView label={text.changes} before={file.base ?? ''} after={source} className="[&_.cm-editor]:max-h-[40vh]" />
    </Dialog>
  );
}
