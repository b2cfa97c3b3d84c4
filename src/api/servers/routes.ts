import { stringify } from 'yaml';
import { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import { suggestName } from '../../base/nearest-name.ts';
import { SERVER_ID } from '../../base/server-id.ts';
import { stdioCommand } from '../../clients/stdio-command.ts';
import { applyEdits } from '../../definition/edit/apply-edits.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { serverStatuses, serverUrl } from '../../runtime/server-status.ts';
import { baseUrlOf } from '../base-url.ts';
import { route } from '../route.ts';
import { TEMPLATE_NAMES, TEMPLATES } from './templates.ts';

export const serverId = z.string().regex(SERVER_ID, 'An id has 1 to 24 lower-case letters, digits and hyphens');

/** A key that is added goes above these, where a reader sees it. */
const BELOW_THE_HEAD = ['connections', 'service', 'include', 'tools', 'resources', 'prompts'];

function noSuchServer(runtime: Runtime, id: string): never {
  throw new PatchbayError(
    'not_found',
    `There is no server "${id}". ${suggestName(id, [...runtime.reloader.files.keys()])}`.trimEnd(),
  );
}

const sourceOf = async (runtime: Runtime, id: string): Promise<string> =>
  (await runtime.workspace.servers()).get(id) ?? noSuchServer(runtime, id);

export const serverRoutes = [
  route('GET /api/servers', {
    role: 'viewer',
    handle: (context) => serverStatuses(context.runtime, baseUrlOf(context)),
  }),

  route('PUT /api/servers/:id', {
    role: 'editor',
    body: z.string('Send the server file as application/yaml'),
    async handle(context) {
      const { runtime, params, body, identity } = context;
      const saved = await runtime.publisher.save(params.id, body, { identity });
      return { id: params.id, url: serverUrl(baseUrlOf(context), params.id), ...saved };
    },
  }),

  route('DELETE /api/servers/:id', {
    role: 'editor',
    handle: ({ runtime, params, identity }) => runtime.publisher.remove(params.id, { identity }),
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
      return runtime.publisher.save(id, source, { identity, expected: null });
    },
  }),

  route('PATCH /api/servers/:id', {
    role: 'editor',
    body: z.strictObject({ disabled: z.boolean() }),
    async handle({ runtime, params, body, identity }) {
      const expected = await sourceOf(runtime, params.id);
      const path = ['disabled'];
      const source = applyEdits(expected, [
        body.disabled ? { op: 'set', path, value: true, before: BELOW_THE_HEAD } : { op: 'remove', path },
      ]);
      return runtime.publisher.save(params.id, source, { identity, expected });
    },
  }),

  route('GET /api/servers/:id/address', {
    role: 'viewer',
    handle(context) {
      const { runtime, params } = context;
      const { id, name, url, access } =
        serverStatuses(runtime, baseUrlOf(context)).find((server) => server.id === params.id) ??
        noSuchServer(runtime, params.id);
      const stdio = stdioCommand(id, runtime.workspace.dir);
      return { id, name, url, isPrivate: access !== 'public', stdio };
    },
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
