import { useApi } from '../api/hooks.ts';
import type { ApiResult } from '../api/types.ts';
import { useFormat } from '../i18n/format.ts';
import type { Server } from '../servers/use-servers.ts';
import { cn } from '../ui/cn.ts';
import { useMessages } from './messages.ts';

export type Service = ApiResult<'GET /api/services/:id'>;

const COLOURS = { healthy: 'bg-ok', starting: 'bg-info', degraded: 'bg-warn', down: 'bg-danger', disabled: 'bg-faint' };

export const useService = ({ id, health }: Server, refetchInterval: number) =>
  useApi('GET /api/services/:id', { params: { id } }, { enabled: health.status !== 'disabled', refetchInterval });

interface HistoryProps {
  samples: Service['history'];
  slots: number;
  className?: string;
}

/** A mark for each check, with the latest on the right. */
export function HealthHistory({ samples, slots, className }: HistoryProps) {
  const t = useMessages();
  const format = useFormat();
  const shown = samples.slice(-slots);
  const healthy = shown.filter(({ status }) => status === 'healthy').length;
  return (
    <div role="img" aria-label={t.historyOf(healthy, shown.length)} className={cn('flex h-5 gap-0.5', className)}>
      {Array.from({ length: slots }, (_, index) => index - slots).map((fromEnd) => {
        const sample = shown.at(fromEnd);
        const detail = sample?.error ?? (sample?.latencyMs === undefined ? '' : format.duration(sample.latencyMs));
        return (
          <span
            key={fromEnd}
            title={sample && `${format.time(sample.at)} ${detail}`}
            className={cn('flex-1 rounded-xs', sample ? `${COLOURS[sample.status]} opacity-80` : 'bg-hover')}
          />
        );
      })}
    </div>
  );
}
