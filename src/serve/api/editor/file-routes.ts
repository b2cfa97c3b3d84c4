import { z } from 'zod';
import { hasRole } from '../../../access/identity.ts';
import { withheldFrom } from '../../../access/personal-records.ts';
import { withoutCredentials } from '../../../authoring/publish/clear-credentials.ts';
import { Publisher } from '../../../authoring/publish/publisher.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { serverUrl } from '../../../runtime/server-status.ts';
import { isError } from '../../../workflow/definition/problems.ts';
import { route } from '../route.ts';
import { dependentsOf, renamedSchema, updateDependents } from './dependents.ts';

/** A server's saved file, its versions and what it serves. */
export const fileRoutes = [
  route('GET /api/editor/files/:id', {
    role: 'viewer',
    async handle({ runtime, identity, params: { id } }) {
      // From the workspace itself, which a save is compared with, and not from the last reload.
      const source = (await runtime.workspace.servers()).get(id) ?? null;
      return {
        source:
          source === null || hasRole(identity, 'editor') ? source : withoutCredentials(source, runtime.plugins.kinds),
        version: runtime.catalog.servers.get(id)?.version ?? null,
        broken: runtime.reloader.files.get(id)?.problems.some(isError) ?? false,
        url: serverUrl(runtime.baseUrl, id),
        /** Whether an editor can add a connection at all. */
        editorsConnect: runtime.settings.editors.hosts.length > 0,
      };
    },
  }),

  route('PUT /api/editor/files/:id', {
    role: 'editor',
    // With `followRenames`, other servers that name a renamed tool or argument are updated too.
    body: z.object({ source: z.string(), base: z.string().nullable(), followRenames: renamedSchema.optional() }),
    async handle({ runtime, identity, params, body }) {
      const { server } = body.followRenames ? await new Publisher(runtime).check(params.id, body.source) : {};
      const dependents = server ? dependentsOf(runtime, server, body.followRenames) : [];
      const saved = await new Publisher(runtime).save(params.id, body.source, { identity, expected: body.base });
      return { ...saved, notUpdated: await updateDependents(runtime, dependents, identity) };
    },
  }),

  route('GET /api/editor/files/:id/versions', {
    role: 'viewer',
    async handle({ runtime: { store }, params }) {
      const versions = [...(await store.versions.list(params.id)), ...(await store.versions.copies(params.id))];
      versions.sort((a, b) => b.created_at - a.created_at);
      return versions.map(({ version, author, created_at }) => ({
        version,
        author,
        createdAt: new Date(created_at).toISOString(),
      }));
    },
  }),

  route('GET /api/editor/files/:id/versions/:version', {
    role: 'viewer',
    async handle({ runtime: { store, plugins }, identity, params: { id, version } }) {
      const found = /^-?\d{1,9}$/.test(version) && (await store.versions.get(id, Number(version)));
      if (!found) throw new PatchbayError('not_found', `The server "${id}" has no version ${version}.`);
      // A copy is compared with the version that was live when it was overwritten.
      const before =
        found.version > 0
          ? found.version - 1
          : (await store.versions.list(id)).find((each) => each.created_at < found.created_at)?.version;
      const previous = await store.versions.get(id, before ?? 0);
      // A credential that has since moved to .env is still in the versions that had it.
      const shown = (source: string) =>
        hasRole(identity, 'admin') ? source : withoutCredentials(source, plugins.kinds);
      return { source: shown(found.source), previous: shown(previous?.source ?? '') };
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
    async handle({ runtime: { store }, identity, params, query }) {
      const page = await store.runs.list({ server: params.id, tool: query.tool }, { limit: 20 });
      const runs = page.runs.filter((run) => !withheldFrom(identity, run));
      const best = runs.find(({ status }) => status === 'ok') ?? runs[0];
      return { run: best && (await store.runs.get(best.id)) };
    },
  }),
];
