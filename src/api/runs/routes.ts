import { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { listCallers } from '../../store/run-callers.ts';
import { RUN_STATUSES, type RunRecord } from '../../store/run-record.ts';
import { route } from '../route.ts';
import { activityOf, type Hour } from './activity.ts';

const text = z.string().max(500).optional();
const moment = z.iso.datetime({ offset: true }).transform(Date.parse).optional();

async function findRun({ store }: Runtime, id: string): Promise<RunRecord> {
  const run = await store.runs.get(id);
  if (run) return run;
  throw new PatchbayError(
    'not_found',
    `There is no run "${id}". It may have been removed under "retention" in patchbay.yaml.`,
  );
}

export const runRoutes = [
  route('GET /api/runs', {
    role: 'viewer',
    query: z.strictObject({
      server: text,
      tool: text,
      status: z.enum(RUN_STATUSES).optional(),
      caller: text,
      parent: text,
      conversation: text,
      since: moment,
      until: moment,
      search: text,
      before: text,
      limit: z.coerce.number<number>().int().min(1).max(200).optional(),
    }),
    handle: ({ runtime, query: { before, limit, ...filter } }) => runtime.store.runs.list(filter, { before, limit }),
  }),

  route('GET /api/runs/:id', { role: 'viewer', handle: ({ runtime, params }) => findRun(runtime, params.id) }),

  route('GET /api/runs/:id/source', {
    role: 'viewer',
    async handle({ runtime, params }) {
      const { draft, server, version } = await findRun(runtime, params.id);
      const stored = version === null ? undefined : await runtime.store.versions.get(server, version);
      return { source: draft ?? stored?.source ?? null };
    },
  }),

  route('GET /api/callers', { role: 'viewer', handle: ({ runtime }) => listCallers(runtime.store.db) }),

  route('GET /api/activity', {
    role: 'viewer',
    async handle({ runtime: { catalog, reloader, store } }) {
      const activity: Record<string, Hour[]> = {};
      for (const id of new Set([...reloader.files.keys(), ...catalog.servers.keys()]))
        activity[id] = await activityOf(store, id);
      return activity;
    },
  }),
];
