import type { Catalog } from '../catalog/catalog.ts';
import { connectionTrouble } from '../workflow/connections/connection-health.ts';
import { isDocuments } from '../workflow/connections/documents/kind.ts';
import { formatProblem, isError, type Problem } from '../workflow/definition/problems.ts';
import type { Health } from '../workflow/tools/provider.ts';
import { dependenciesIn } from './dependencies.ts';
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
  /** It has a folder of documents, whose index has a status of its own. */
  hasDocuments: boolean;
  health: Health;
  problems: Problem[];
  /** The ids of the servers that call or include it, directly or through others. */
  usedBy: string[];
}

export const serverUrl = (baseUrl: string, id: string): string => `${baseUrl}/s/${id}/mcp`;

function absenceOf({ servers }: Catalog, id: string): string | undefined {
  const status = servers.get(id)?.health().status;
  if (status === undefined) return `It uses the server "${id}", which was deleted or does not load.`;
  if (status === 'disabled') return `It uses the server "${id}", which is disabled.`;
  return status === 'down' ? `It uses the server "${id}", which is down.` : undefined;
}

/** Every server, including one whose file has never loaded. */
export function serverStatuses({ catalog, reloader, secrets }: Runtime, baseUrl: string): ServerStatus[] {
  const ids = new Set([...reloader.files.keys(), ...catalog.servers.keys()]);
  const dependencies = dependenciesIn(catalog);
  return [...ids].sort().flatMap((id): ServerStatus[] => {
    const server = catalog.servers.get(id);
    if (server?.access === 'admin') return [];
    const problems = reloader.files.get(id)?.problems ?? [];
    const worst = problems.find(isError) ?? problems[0];
    const health: Health = { ...(server?.health() ?? { status: 'down' }) };
    const trouble = health.status === 'healthy' && connectionTrouble(server?.definition?.connections ?? []);
    if (trouble) Object.assign(health, { status: trouble.status, lastError: secrets.mask(trouble.lastError) });
    const absences = [...(dependencies.get(id) ?? [])].flatMap((other) => absenceOf(catalog, other) ?? []);
    if (absences.length > 0 && health.status === 'healthy') {
      health.status = 'degraded';
      health.lastError = absences.join(' ');
    }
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
        hasDocuments: server?.definition?.connections.some(isDocuments) ?? false,
        health,
        problems,
        usedBy: [...dependencies].flatMap(([other, needed]) => (needed.has(id) ? other : [])).sort(),
      },
    ];
  });
}
