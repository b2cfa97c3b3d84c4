import { useIsUnreachable } from '../session/use-session.ts';
import { Badge } from '../ui/badge.tsx';
import { useMessages } from './messages.ts';
import type { Server } from './use-servers.ts';

const HEALTH_TONES = {
  healthy: 'ok',
  starting: 'info',
  degraded: 'warn',
  down: 'danger',
  disabled: 'neutral',
} as const;

export function HealthBadge({ status }: { status: Server['health']['status'] }) {
  const t = useMessages();
  if (useIsUnreachable()) return <Badge dot>{t.unknownHealth}</Badge>;
  return (
    <Badge dot tone={HEALTH_TONES[status]}>
      {t.statuses[status]}
    </Badge>
  );
}
