import type { RunSummary } from '../../../src/store/run-record.ts';
import { useApi } from '../api/hooks.ts';
import { useCan } from '../session/use-session.ts';

/** Whether the run came from a server's file that is still there to open. */
export function useHasFile({ server, version, debug }: RunSummary): boolean {
  const servers = useApi('GET /api/servers', {}, { enabled: useCan('viewer') }).data;
  return (version !== null || Boolean(debug)) && Boolean(servers?.some(({ id }) => id === server));
}
