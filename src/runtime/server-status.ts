import type { Health } from '../catalog/provider.ts';
import { formatProblem, isError, type Problem } from '../definition/problems.ts';
import type { Runtime } from './runtime.ts';

/** A row of `GET /api/servers` and of `patchbay status`. */
export interface ServerStatus {
  id: string;
  name: string;
  description: string | undefined;
  url: string;
  /** How many tools it has. */
  tools: number;
  version: number | null;
  access: 'public' | 'private';
  kind: 'workflow' | 'service' | 'code';
  health: Health;
  problems: Problem[];
}

export const serverUrl = (baseUrl: string, id: string): string => `${baseUrl}/s/${id}/mcp`;

/** Every server, including one whose file has never loaded. */
export function serverStatuses({ catalog, reloader, secrets }: Runtime, baseUrl: string): ServerStatus[] {
  const ids = new Set([...reloader.files.keys(), ...catalog.servers.keys()]);
  return [...ids].sort().flatMap((id): ServerStatus[] => {
    const server = catalog.servers.get(id);
    if (server?.access === 'admin') return [];
    const problems = reloader.files.get(id)?.problems ?? [];
    const worst = problems.find(isError) ?? problems[0];
    const health: Health = { ...(server?.health() ?? { status: 'down' }) };
    if (worst && health.status === 'healthy') health.status = 'degraded';
    if (worst) health.lastError ??= secrets.mask(formatProblem(worst));
    return [
      {
        id,
        name: server?.name ?? id,
        description: server?.settings.description,
        url: serverUrl(baseUrl, id),
        tools: server ? catalog.composition.of(server).index.all.length : 0,
        version: server?.version ?? null,
        access: server?.access ?? 'private',
        kind: server?.settings.service ? 'service' : server && !server.definition ? 'code' : 'workflow',
        health,
        problems,
      },
    ];
  });
}
