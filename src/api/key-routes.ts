import { z } from 'zod';
import { scopeName } from '../access/rule-schema.ts';
import { duration } from '../base/quantities.ts';
import { route } from './route.ts';

export const keyRoutes = [
  route('GET /api/keys', { role: 'admin', handle: ({ runtime }) => runtime.access.keys.list() }),

  route('POST /api/keys', {
    role: 'admin',
    body: z.strictObject({
      name: z.string(),
      admin: z.boolean().optional(),
      email: z.string().optional(),
      groups: z.array(z.string().min(1)).optional(),
      scopes: z.array(scopeName).optional(),
      allow: z.array(z.string()).min(1, 'List at least one tool, or leave "allow" out to reach them all').optional(),
      expiresIn: duration.optional(),
    }),
    handle: async ({ runtime, identity, body: { name, ...grants } }) => ({
      name,
      key: await runtime.access.keys.create(name, grants, identity),
    }),
  }),

  route('DELETE /api/keys/:name', {
    role: 'admin',
    handle: ({ runtime, identity, params }) => runtime.access.keys.revoke(params.name, identity),
  }),
];
