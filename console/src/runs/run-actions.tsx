import { Bug } from 'lucide-react';
import type { RunRecord } from '../../../src/store/run-record.ts';
import { useCan } from '../session/use-session.ts';
import { LinkButton } from '../ui/button.tsx';
import { useMessages } from './messages.ts';

export function RunActions({ run }: { run: RunRecord }) {
  const t = useMessages();
  const canEdit = useCan('editor');
  const hasFile = run.version !== null || run.debug;
  return (
    canEdit &&
    hasFile && (
      <LinkButton variant="primary" icon={Bug} to={`/servers/${run.server}?debug=${run.id}`}>
        {t.debugThis}
      </LinkButton>
    )
  );
}
