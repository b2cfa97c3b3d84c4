import { z } from 'zod';
import { route } from '../route.ts';

export const approvalRoutes = [
  route('GET /api/approvals', {
    role: 'caller',
    query: z.strictObject({ run: z.string().max(100).optional() }),
    handle: ({ runtime, query, identity }) => runtime.durable.listApprovals(query.run, identity),
  }),

  route('POST /api/approvals/:run', {
    role: 'caller',
    body: z.strictObject({
      key: z.string().max(500),
      action: z.enum(['accept', 'decline']),
      content: z.record(z.string(), z.unknown()).optional(),
      reason: z.string().max(1000).optional(),
    }),
    async handle({ runtime, params, identity, body: { key, ...answer } }) {
      await runtime.durable.answerQuestion(params.run, key, answer, identity);
    },
  }),

  route('POST /api/runs/:id/cancel', {
    role: 'caller',
    handle: async ({ runtime, params, identity }) => ({ status: await runtime.durable.cancel(params.id, identity) }),
  }),
];
