import { z } from 'zod';
import { applyEdits } from '../../../authoring/edit/apply-edits.ts';
import type { Imported } from '../../../authoring/importers/imported.ts';
import { withOwnVariables } from '../../../authoring/importers/own-variables.ts';
import { planImport, replacedBy, saveImported } from '../../../authoring/importers/save-imported.ts';
import { withLastOptions } from '../../../authoring/importers/update/update-import.ts';
import { Publisher } from '../../../authoring/publish/publisher.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { serverFileName } from '../../../workflow/definition/load-server.ts';
import { route } from '../route.ts';
import { serverId } from './routes.ts';

const names = z.array(z.string()).optional();

const textByName = z.record(z.string(), z.string()).optional();

const importSource = z.discriminatedUnion('kind', [
  z.strictObject({
    kind: z.literal('openapi'),
    id: serverId,
    document: z.string().min(1),
    baseUrl: z.string().optional(),
    tags: names,
    patterns: names,
    exclude: names,
    readOnly: z.boolean().optional(),
    auth: z.string().optional(),
    personal: z.boolean().optional(),
  }),
  z.strictObject({
    kind: z.literal('database'),
    id: serverId,
    source: z.string().min(1),
    tables: names,
    write: z.boolean().optional(),
    allowColumns: names,
    explore: z.boolean().optional(),
    hide: names,
    createReader: z.boolean().optional(),
  }),
  z.strictObject({ kind: z.literal('documents'), id: serverId, folder: z.string().min(1) }),
  z.strictObject({ kind: z.literal('mcp'), text: z.string().min(1) }),
]);

async function runImporter(
  { workspace, limits }: Runtime,
  given: z.output<typeof importSource>,
  update = false,
): Promise<Imported> {
  const from = update && given.kind !== 'mcp' ? await withLastOptions(workspace, given) : given;
  if (from.kind === 'mcp')
    return (await import('../../../authoring/importers/mcp/import-mcp-config.ts')).importMcpConfig(from.text);
  if (from.kind === 'documents') {
    const { importDocuments } = await import('../../../authoring/importers/documents/import-documents.ts');
    return importDocuments({ ...from, workspaceDir: workspace.dir });
  }
  if (from.kind === 'database') {
    const { importDatabase } = await import('../../../authoring/importers/database/import-database.ts');
    return importDatabase({ ...from, workspaceDir: workspace.dir, limits });
  }
  const { importOpenApi } = await import('../../../authoring/importers/openapi/import-openapi.ts');
  const address = /^\s*(https?:\/\/\S+)\s*$/i.exec(from.document)?.[1];
  return importOpenApi({ ...from, ...(address ? { source: address } : { text: from.document }) });
}

/** An import reaches any address or database file, and writes secrets, so it is an admin's. */
export const importRoutes = [
  route('POST /api/imports/preview', {
    role: 'admin',
    body: z.strictObject({ from: importSource, update: z.boolean().optional() }),
    async handle({ runtime, body }) {
      const { imported, merged } = await planImport(
        runtime,
        await runImporter(runtime, body.from, body.update),
        body.update,
      );
      const secrets = Object.entries(imported.secrets).map(([name, value]) => ({
        name,
        hasValue: Boolean(value || runtime.env[name]),
      }));
      const servers = imported.servers.map((server) => {
        const { source = server.source, changes } = merged.find(({ id }) => id === server.id) ?? {};
        return { ...server, source, changes };
      });
      const replaces = body.update ? [] : await replacedBy(runtime, imported);
      return { servers, notes: imported.notes, skipped: imported.skipped, secrets, replaces };
    },
  }),

  route('POST /api/imports', {
    role: 'admin',
    body: z.strictObject({
      from: importSource,
      secrets: textByName,
      overwrite: z.boolean().optional(),
      update: z.boolean().optional(),
    }),
    async handle({ runtime, body, identity }) {
      const imported = await withOwnVariables(runtime, await runImporter(runtime, body.from, body.update), body.update);
      const secrets = Object.entries(imported.secrets).map(([name, value]) => [name, body.secrets?.[name] || value]);
      const saved = await saveImported(
        published(runtime),
        { ...imported, secrets: Object.fromEntries(secrets) },
        { identity, overwrite: body.overwrite, update: body.update },
      );
      const changes = Object.fromEntries(saved.merged.map((one) => [one.id, one.changes]));
      return { servers: saved.servers.map(({ id }) => id), changes, notes: saved.notes, skipped: saved.skipped };
    },
  }),

  // One entry of a client's config, so that its secrets move to .env in the same way.
  route('POST /api/services', {
    role: 'admin',
    body: z.strictObject({
      id: serverId,
      name: z.string().trim().min(1),
      service: z.union([
        z.strictObject({ command: z.string().min(1), args: names, env: textByName }),
        z.strictObject({ url: z.string().min(1), headers: textByName }),
      ]),
    }),
    async handle({ runtime, body: { id, name, service }, identity }) {
      if ((await runtime.workspace.servers()).has(id))
        throw new PatchbayError('conflict', `${serverFileName(id)} already exists. Choose another id.`);
      const imported = await runImporter(runtime, {
        kind: 'mcp',
        text: JSON.stringify({ mcpServers: { [id]: service } }),
      });
      const [server] = imported.servers;
      if (!server)
        throw new PatchbayError('invalid_request', `The service cannot be added. ${imported.skipped[0]?.reason}`);
      const source = applyEdits(server.source, [{ op: 'set', path: ['name'], value: name }]);
      await saveImported(published(runtime), { ...imported, servers: [{ id, source }] }, { identity });
    },
  }),
];

const published = (runtime: Runtime) => ({
  workspace: runtime.workspace,
  store: runtime.store,
  publisher: new Publisher(runtime),
});
