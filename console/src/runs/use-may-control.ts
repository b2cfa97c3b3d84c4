import type { RunSummary } from '../../../src/store/run-record.ts';
import { useSession } from '../session/use-session.ts';

/** An admin, or a run's own caller, may answer its questions and cancel it. */
export function useMayControl(run: RunSummary): boolean {
  const user = useSession().data?.user;
  return user?.role === 'admin' || user?.caller.id === run.caller.id;
}
