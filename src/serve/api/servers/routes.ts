import { stringify } from 'yaml';
import { z } from 'zod';
import type { Identity } from '../../../access/identity.ts';
import { applyEdits } from '../../../authoring/edit/apply-edits.ts';
import { assertMayPublish } from '../../../authoring/publish/publish-rights.ts';
import { Publisher } from '../../../authoring/publish/publisher.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import { SERVER_ID } from '../../../base/server-id.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { serverStatuses, serverUrl } from '../../../runtime/server-status.ts';
import { baseUrlOf } from '../base-url.ts';
import { route } from '../route.ts';
import { TEMPLATE_NAMES, TEMPLATES } from './templates.ts';

export const serverId = z.string().regex(SERVER_ID, 'An id has 1 to 24 lower-case letters, digits and hyphens');

/** A key that is added goes above these, where a reader sees it. */
const BELOW_THE_HEAD = ['connections', 'service', 'include', 'tools', 'resources', 'prompts'];

export function noSuchServer(runtime: Runtime, id: string): never {
  throw new PatchbayError(
    'not_found',
    `There is no server "${id}". ${suggestName(id, [...runtime.reloader.files.keys()])}`.trimEnd(),
  );
}

const sourceOf = async (runtime: Runtime, id: string): Promise<string> =>
  (await runtime.workspace.servers()).get(id) ?? noSuchServer(runtime, id);

/** Whether deleting, disabling or copying it would be allowed, so that nobody is offered what they would be refused. */
function mayManage(runtime: Runtime, identity: Identity, id: string): boolean {
  try {
    assertMayPublish(runtime, identity, 'remove', runtime.catalog.servers.get(id));
    return true;
  } catch (error) {
    if (error instanceof PatchbayError && error.code === 'forbidden') return false;
    throw error;
  }
}

export const serverRoutes = [
  route('GET /api/servers', {
    role: 'viewer',
    handle: (context) =>
      serverStatuses(context.runtime, baseUrlOf(context)).map((status) => ({
        ...status,
        mayManage: status.kind !== 'code' && mayManage(context.runtime, context.identity, status.id),
      })),
  }),

  route('PUT /api/servers/:id', {
    role: 'editor',
    body: z.string('Send the server file as application/yaml'),
    async handle(context) {
      const { runtime, params, body, identity } = context;
      const saved = await new Publisher(runtime).save(params.id, body, { identity });
      return { id: params.id, url: serverUrl(baseUrlOf(context), params.id), ...saved };
    },
  }),

  route('DELETE /api/servers/:id', {
    role: 'editor',
    handle: ({ runtime, params, identity }) => new Publisher(runtime).remove(params.id, { identity }),
  }),

  route('POST /api/servers', {
    role: 'editor',
    body: z.strictObject({
      id: serverId,
      name: z.string().trim().min(1),
      from: z.union([z.strictObject({ template: z.enum(TEMPLATE_NAMES) }), z.strictObject({ copyOf: serverId })]),
    }),
    async handle({ runtime, body: { id, name, from }, identity }) {
      const source =
        'copyOf' in from
          ? applyEdits(await sourceOf(runtime, from.copyOf), [
              { op: 'set', path: ['name'], value: name, before: ['description', ...BELOW_THE_HEAD] },
            ])
          : stringify({ name }) + TEMPLATES[from.template];
      return new Publisher(runtime).save(id, source, { identity, expected: null });
    },
  }),

  route('PATCH /api/servers/:id', {
    role: 'editor',
    body: z.strictObject({ disabled: z.boolean() }),
    handle: ({ runtime, params, body, identity }) =>
      new Publisher(runtime).setDisabled(params.id, body.disabled, identity),
  }),

  route('GET /api/tools', {
    role: 'viewer',
    handle: ({ runtime: { catalog } }): Record<string, string[]> =>
      Object.fromEntries(
        [...catalog.servers]
          .filter(([, server]) => server.access !== 'admin')
          .map(([id, server]) => [id, catalog.composition.of(server).index.all.map(({ listing }) => listing.name)]),
      ),
  }),
];
