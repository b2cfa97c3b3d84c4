import { useBeforeUnload, useBlocker } from 'react-router';
import { FormDialog } from '../../ui/dialog.tsx';
import { hasUnsavedWork } from '../draft/draft.ts';
import { useEditor } from '../editor-context.ts';
import { forgetDraft } from './kept-draft.ts';
import { useSavingText } from './messages.ts';

export function LeaveGuard() {
  const { id, draft } = useEditor();
  const text = useSavingText();
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) =>
      currentLocation.pathname !== nextLocation.pathname && hasUnsavedWork(draft.settled()),
  );
  useBeforeUnload((event) => hasUnsavedWork(draft.settled()) && event.preventDefault());
  if (blocker.state !== 'blocked') return null;
  return (
    <FormDialog
      danger
      title={text.leaveTitle}
      description={text.leaveHint}
      action={text.leave}
      onClose={blocker.reset}
      onSubmit={() => {
        forgetDraft(id);
        blocker.proceed();
      }}
    />
  );
}
