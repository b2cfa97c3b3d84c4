import { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import { isError } from '../../definition/problems.ts';
import { serverUrl } from '../../runtime/server-status.ts';
import { route } from '../route.ts';

/** A server's saved file, its versions and what it serves. */
export const fileRoutes = [
  route('GET /api/editor/files/:id', {
    role: 'viewer',
    async handle({ runtime, params: { id } }) {
      // From the workspace itself, which a save is compared with, and not from the last reload.
      const source = (await runtime.workspace.servers()).get(id) ?? null;
      return {
        source,
        version: runtime.catalog.servers.get(id)?.version ?? null,
        broken: runtime.reloader.files.get(id)?.problems.some(isError) ?? false,
        url: serverUrl(runtime.baseUrl, id),
      };
    },
  }),

  route('PUT /api/editor/files/:id', {
    role: 'editor',
    body: z.object({ source: z.string(), base: z.string().nullable() }),
    handle: ({ runtime, identity, params, body }) =>
      runtime.publisher.save(params.id, body.source, { identity, expected: body.base }),
  }),

  route('GET /api/editor/files/:id/versions', {
    role: 'viewer',
    async handle({ runtime, params }) {
      const versions = await runtime.store.versions.list(params.id);
      return versions.map(({ version, author, created_at }) => ({
        version,
        author,
        createdAt: new Date(created_at).toISOString(),
      }));
    },
  }),

  route('GET /api/editor/files/:id/versions/:version', {
    role: 'viewer',
    async handle({ runtime: { store }, params: { id, version } }) {
      const found = /^\d{1,9}$/.test(version) && (await store.versions.get(id, Number(version)));
      if (!found) throw new PatchbayError('not_found', `The server "${id}" has no version ${version}.`);
      const previous = await store.versions.get(id, found.version - 1);
      return { source: found.source, previous: previous?.source ?? '' };
    },
  }),

  // The tools that come from a hosted service or an `include`, which the file does not spell out.
  route('GET /api/editor/files/:id/borrowed-tools', {
    role: 'viewer',
    async handle({ runtime: { catalog }, params: { id } }) {
      await catalog.endpoint(id)?.ready();
      const server = catalog.servers.get(id);
      if (!server?.definition) return [];
      const own = new Set(server.definition.tools.map(({ name }) => name));
      return catalog.composition
        .of(server)
        .index.all.map(({ listing }) => listing)
        .filter(({ name }) => !own.has(name));
    },
  }),

  route('GET /api/editor/files/:id/last-run', {
    role: 'viewer',
    query: z.object({ tool: z.string() }),
    async handle({ runtime: { store }, params, query }) {
      const { runs } = await store.runs.list({ server: params.id, tool: query.tool }, { limit: 20 });
      const best = runs.find(({ status }) => status === 'ok') ?? runs[0];
      return { run: best && (await store.runs.get(best.id)) };
    },
  }),
];
