import { z } from 'zod';
import { route } from './route.ts';

export const keyRoutes = [
  route('GET /api/keys', { role: 'admin', handle: ({ runtime }) => runtime.access.keys.list() }),

  route('POST /api/keys', {
    role: 'admin',
    body: z.strictObject({
      name: z.string(),
      admin: z.boolean().optional(),
      email: z.string().optional(),
      allow: z.array(z.string()).min(1, 'List at least one tool, or leave "allow" out to reach them all').optional(),
    }),
    handle: async ({ runtime, body: { name, ...grants } }) => ({
      name,
      key: await runtime.access.keys.create(name, grants),
    }),
  }),

  route('DELETE /api/keys/:name', {
    role: 'admin',
    handle: ({ runtime, params }) => runtime.access.keys.revoke(params.name),
  }),
];
