import { z } from 'zod';
import { assertShown } from '../../../access/personal-records.ts';
import { route } from '../route.ts';

export const toolingRoutes = [
  route('POST /api/runs/:id/test', {
    role: 'editor',
    body: z.strictObject({ name: z.string().max(200).optional() }),
    async handle({ runtime, identity, params, body }) {
      const record = await runtime.store.runs.get(params.id);
      if (record) assertShown(identity, record);
      const { assertKeepsTests, saveTest } = await import('../../../authoring/replay/save-test.ts');
      assertKeepsTests(runtime.store, params.id);
      return saveTest(runtime, params.id, body.name);
    },
  }),

  route('GET /api/runs/:id/literals', {
    role: 'editor',
    async handle({ runtime, identity, params }) {
      const { offerLiterals } = await import('../../../authoring/importers/query/promote-query.ts');
      return offerLiterals(runtime, params.id, identity);
    },
  }),

  route('POST /api/runs/:id/tool', {
    role: 'editor',
    body: z.strictObject({
      name: z.string().max(200),
      description: z.string().max(10_000).optional(),
      arguments: z
        .array(z.strictObject({ literal: z.int(), name: z.string().max(200).optional() }))
        .max(1000)
        .optional(),
    }),
    async handle({ runtime, identity, params, body }) {
      const { promoteQuery } = await import('../../../authoring/importers/query/promote-query.ts');
      const { keepsTests } = await import('../../../authoring/replay/save-test.ts');
      return promoteQuery(runtime, params.id, body, {
        identity,
        via: 'console',
        keepsTests: keepsTests(runtime.store),
      });
    },
  }),

  route('GET /api/spelling', {
    role: 'editor',
    query: z.strictObject({ name: z.string().max(200) }),
    async handle({ query }) {
      const { inAscii } = await import('../../../authoring/importers/database/readable-names.ts');
      return { ascii: inAscii(query.name.normalize().replace(/\p{So}/gu, ' ')) };
    },
  }),

  route('POST /api/tests/run', {
    role: 'editor',
    body: z.strictObject({ filters: z.array(z.string()).max(100).optional() }),
    async handle({ runtime, body }) {
      const { runTests } = await import('../../../authoring/replay/run-tests.ts');
      return { results: await runTests(runtime.workspace, body.filters) };
    },
  }),
];
