import { admits } from '../../../access/rights.ts';
import { messageOf } from '../../../base/errors.ts';
import type { Connection } from '../../../workflow/connections/connection.ts';
import { isDocuments } from '../../../workflow/connections/documents/kind.ts';
import type { AllowRule } from '../../../workflow/definition/rule-schema.ts';
import { route } from '../route.ts';
import { noSuchServer } from './routes.ts';

const MOST_SKIPPED_LISTED = 1000;

export const documentRoutes = [
  route('GET /api/servers/:id/documents', {
    role: 'viewer',
    async handle({ runtime, params: { id }, identity }) {
      const server = runtime.catalog.servers.get(id) ?? noSuchServer(runtime, id);
      const connections: Connection[] = server.settings.disabled ? [] : (server.definition?.connections ?? []);
      const viewer = { admits: (rule: AllowRule) => admits(rule, identity) };
      return Promise.all(
        connections.filter(isDocuments).map(async (connection) => {
          try {
            const status = await connection.get().status(viewer);
            const index = {
              ...status,
              skipped: status.skipped.slice(0, MOST_SKIPPED_LISTED),
              skippedCount: status.skipped.length,
            };
            return { connection: connection.name, index, error: undefined };
          } catch (error) {
            return { connection: connection.name, index: undefined, error: runtime.secrets.mask(messageOf(error)) };
          }
        }),
      );
    },
  }),
];
