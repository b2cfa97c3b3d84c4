import { Coins } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { toast } from 'sonner';
import type { Path } from '../../../../src/base/source-place.ts';
import { useApi, useSingleMutation } from '../../api/hooks.ts';
import { useFormat } from '../../i18n/format.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox } from '../../ui/field.tsx';
import { useCommon } from '../../ui/messages.ts';
import { Notice } from '../../ui/states.tsx';
import { DiffView } from '../code/diff-view.tsx';
import { useEditor } from '../editor-context.ts';
import { ProblemList } from '../problem-list.tsx';
import { CredentialNotice } from './credential-notice.tsx';
import { useSavingText } from './messages.ts';
import { RefusalNotice, UnfinishedNotices } from './notices.tsx';
import { useRenameNotice } from './rename-notice.tsx';
import type { FileLink } from './use-file.ts';

interface SaveDialogProps {
  file: FileLink;
  onClose(): void;
  onConflict(): void;
  /** Shows the setting at this path. */
  onShow(path: Path, view?: 'settings'): void;
}

/** Saving publishes, so it first shows what changes and what `check` has to say. */
export function SaveDialog({ file, onClose, onConflict, onShow }: SaveDialogProps) {
  const text = useSavingText();
  const format = useFormat();
  const common = useCommon();
  const { id, draft, state } = useEditor();
  const { source } = state;
  const [followRenames, setFollowRenames] = useState(true);
  const renamed = draft.renamedTools();
  const review = useApi(
    'POST /api/editor/files/:id/review',
    { params: { id }, body: { source, renamed } },
    { gcTime: 0 },
  );
  const { problems = [], dependents = [], cost, refusal } = review.data ?? {};
  const updatable = dependents.filter((dependent) => dependent.updatable);
  const saving = useSingleMutation({
    mutationFn: () => file.save(source, followRenames && updatable.length > 0 ? renamed : undefined),
    onSuccess(saved) {
      if (!saved) return onConflict();
      toast.success(text.published(saved.version));
      for (const other of saved.notUpdated)
        toast.error(text.notUpdated(other.id, other.message), { duration: Infinity, closeButton: true });
      onClose();
    },
  });
  const broken = problems.some(({ severity }) => severity === 'error');
  const renameNotice = useRenameNotice();
  const blocked = broken || refusal !== undefined || renameNotice !== undefined || state.unfinished.length > 0;
  const error = saving.error ?? review.error;
  const ready = !review.isPending && !blocked;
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
        disabled={blocked}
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
      onSubmit={() => ready && saving.mutate()}
      error={error && <Notice tone="danger">{error.message}</Notice>}
      footer={footer}
    >
      <UnfinishedNotices onShow={onShow} />
      {renameNotice}
      {refusal && <RefusalNotice refusal={refusal} />}
      {broken && <Notice tone="danger">{text.fixFirst}</Notice>}
      <CredentialNotice />
      {review.data && !blocked && problems.length + dependents.length === 0 && (
        <Notice tone="ok">{text.noProblems}</Notice>
      )}
      {problems.length > 0 && (
        <ProblemList
          problems={problems}
          onChoose={({ path }) => onShow(path)}
          className="max-h-48 overflow-y-auto rounded-lg border p-1"
        />
      )}
      {dependents
        .filter((dependent) => !dependent.updatable || !followRenames)
        .map((dependent) => (
          <Notice key={dependent.id} tone="warn">
            {text.breaksServer(dependent.id, dependent.references.map(({ from }) => from).join(', '))}
          </Notice>
        ))}
      {updatable.length > 0 && (
        <Checkbox
          label={text.followRenames(
            updatable.map((dependent) => dependent.id).join(', '),
            [
              ...new Set(updatable.flatMap(({ references }) => references.map(({ from, to }) => `${from} → ${to}`))),
            ].join(', '),
          )}
          checked={followRenames}
          onChange={setFollowRenames}
        />
      )}
      {cost && cost.tools > 0 && (
        <p className="flex items-center gap-2 text-muted text-xs">
          <Coins />
          {text.cost(format.number(cost.tokens), cost.listed)} {cost.partial && text.costIsPartial}
        </p>
      )}
      <DiffView
        label={text.changes}
        before={file.removed ? '' : state.base}
        after={source}
        className="[&_.cm-editor]:max-h-[40vh]"
      />
    </Dialog>
  );
}
