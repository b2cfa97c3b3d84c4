import { z } from 'zod';
import { PatchbayError } from '../../base/errors.ts';
import { duration } from '../../base/quantities.ts';
import { REFERENCE_PATTERN } from '../../base/server-id.ts';
import { reviewPatterns } from '../../catalog/key-patterns.ts';
import { scopeName } from '../../workflow/definition/rule-schema.ts';
import { route } from './route.ts';

const isPattern = (text: string): boolean => REFERENCE_PATTERN.test(text);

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
      strict: z.boolean().optional(),
    }),
    async handle({ runtime, identity, body: { name, strict, ...grants } }) {
      // A script may make a key before its servers, so only a request that asks for it is refused.
      const { warnings, missing } = reviewPatterns(runtime.catalog, grants.allow?.filter(isPattern) ?? []);
      if (strict && warnings.length > 0)
        throw new PatchbayError('invalid_request', warnings.join('\n'), { details: { missing } });
      const key = await runtime.access.keys.create(name, grants, identity);
      return { name, key, ...(warnings.length > 0 && { warnings }) };
    },
  }),

  route('DELETE /api/keys/:name', {
    role: 'admin',
    handle: ({ runtime, identity, params }) => runtime.access.keys.revoke(params.name, identity),
  }),
];
