// Compiled against the built package's declarations by library.test.ts.
import { defineServer } from 'patchbay-mcp';
import { z } from 'zod';

defineServer({
  id: 'typed',
  access: 'public',
  tools: {
    right: {
      input: z.object({ name: z.string(), times: z.number().default(1) }),
      handler: ({ name, times }, { caller }) => name.repeat(times) + caller.id,
    },
    wrongType: {
      input: z.object({ count: z.number() }),
      // @ts-expect-error A number has no such method.
      handler: ({ count }) => count.toUpperCase(),
    },
    wrongName: {
      input: z.object({ count: z.number() }),
      // @ts-expect-error The input has no such field.
      handler: ({ amount }) => amount,
    },
    noInput: { handler: () => 'fine' },
  },
});
