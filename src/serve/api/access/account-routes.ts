import { z } from 'zod';
import { AUDIT_TOPICS } from '../../../access/audit.ts';
import { ROLES } from '../../../access/identity.ts';
import { route } from '../route.ts';

const fields = {
  name: z.string().max(100).optional(),
  role: z.enum(ROLES).optional(),
  groups: z.array(z.string().min(1).max(200)).optional(),
  password: z.string().optional(),
};

export const accountRoutes = [
  route('GET /api/accounts', { role: 'admin', handle: ({ runtime }) => runtime.access.accounts.list() }),

  route('POST /api/accounts', {
    role: 'admin',
    body: z.strictObject({ email: z.string(), ...fields }),
    handle: ({ runtime, identity, body: { email, ...rest } }) => runtime.access.accounts.create(email, rest, identity),
  }),

  route('PATCH /api/accounts/:email', {
    role: 'admin',
    body: z.strictObject({ ...fields, disabled: z.boolean().optional() }),
    handle: ({ runtime, identity, params, body }) => runtime.access.accounts.update(params.email, body, identity),
  }),

  route('DELETE /api/accounts/:email', {
    role: 'admin',
    handle: ({ runtime, identity, params }) => runtime.access.accounts.remove(params.email, identity),
  }),

  route('GET /api/audit', {
    role: 'admin',
    query: z.strictObject({
      topic: z.enum(AUDIT_TOPICS).optional(),
      before: z.string().max(100).optional(),
      limit: z.coerce.number<number>().int().min(1).max(1000).optional(),
    }),
    handle: ({ runtime, query }) => runtime.access.audit.list(query),
  }),
];
