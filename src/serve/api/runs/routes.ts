import { z } from 'zod';
import { hasRole, type Identity } from '../../../access/identity.ts';
import { runsShownTo } from '../../../access/personal-records.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { listCallers, listServers, listTools } from '../../../store/run-names.ts';
import { RUN_STATUSES, type RunRecord } from '../../../store/run-record.ts';
import { route } from '../route.ts';
import { activityOf, type Hour } from './activity.ts';

const text = z.string().max(500).optional();
const moment = z.iso.datetime({ offset: true }).transform(Date.parse).optional();

const statuses = z
  .string()
  .transform((list) => list.split(','))
  .pipe(z.array(z.enum(RUN_STATUSES)));

const filter = z.strictObject({
  server: text,
  tool: text,
  status: statuses.optional(),
  caller: text,
  parent: text,
  conversation: text,
  since: moment,
  until: moment,
  search: text,
});

/** Someone who may only call gets their own runs, without what calling does not show. */
async function findRun({ store }: Runtime, id: string, identity: Identity): Promise<RunRecord> {
  const run = await runsShownTo(store.runs, identity).get(id);
  if (run && hasRole(identity, 'viewer')) return run;
  if (run?.caller.id === identity.caller.id && run.parent === null && !run.debug) {
    const error = run.error && { code: run.error.code, message: run.error.message };
    return { ...run, error, steps: [] };
  }
  if (!hasRole(identity, 'viewer'))
    throw new PatchbayError(
      'not_found',
      `There is no run "${id}" of yours. Your role shows only the calls that you made.`,
    );
  throw new PatchbayError(
    'not_found',
    `There is no run "${id}". It may have been removed under "retention" in patchbay.yaml.`,
  );
}

export const runRoutes = [
  route('GET /api/runs', {
    role: 'viewer',
    query: filter.extend({
      before: text,
      limit: z.coerce.number<number>().int().min(1).max(200).optional(),
    }),
    handle: ({ runtime, identity, query: { before, limit, ...filter } }) =>
      runsShownTo(runtime.store.runs, identity).list(filter, { before, limit }),
  }),

  route('GET /api/run-count', {
    role: 'viewer',
    query: filter,
    handle: ({ runtime, identity, query }) => runsShownTo(runtime.store.runs, identity).count(query),
  }),

  route('GET /api/run-names', {
    role: 'viewer',
    query: filter.pick({ server: true }),
    handle: async ({ runtime: { store }, query }) => ({
      servers: await listServers(store.db),
      tools: await listTools(store.db, query.server),
    }),
  }),

  route('GET /api/runs/:id', {
    role: 'caller',
    handle: ({ runtime, params, identity }) => findRun(runtime, params.id, identity),
  }),

  route('GET /api/runs/:id/source', {
    role: 'viewer',
    async handle({ runtime, params, identity }) {
      const { draft, server, version } = await findRun(runtime, params.id, identity);
      const stored = version === null ? undefined : await runtime.store.versions.get(server, version);
      return { source: draft ?? stored?.source ?? null };
    },
  }),

  route('GET /api/insights', {
    role: 'viewer',
    query: filter
      .pick({ server: true, tool: true, since: true, until: true })
      .extend({ whole: z.stringbool().optional() }),
    async handle({ runtime, query, identity }) {
      const { reportInsights } = await import('../../../calls/insights/report.ts');
      return reportInsights(runtime, query, identity);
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
