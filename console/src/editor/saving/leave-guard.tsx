import { useBeforeUnload, useBlocker } from 'react-router';
import { FormDialog } from '../../ui/dialog.tsx';
import { useSavingText } from './messages.ts';

export function LeaveGuard({ hasUnsavedWork }: { hasUnsavedWork(): boolean }) {
  const text = useSavingText();
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => currentLocation.pathname !== nextLocation.pathname && hasUnsavedWork(),
  );
  useBeforeUnload((event) => hasUnsavedWork() && event.preventDefault());
  if (blocker.state !== 'blocked') return null;
  return (
    <FormDialog
      danger
      title={text.leaveTitle}
      description={text.leaveHint}
      action={text.leave}
      onClose={blocker.reset}
      onSubmit={blocker.proceed}
    />
  );
}
