// An Express app that also serves its orders to MCP clients. Run it with: node examples/express/server.mjs
import express from 'express';
import { createPatchbay, defineServer } from 'patchbay-mcp';
import { z } from 'zod';

const orders = [
  { id: 1, email: 'ada@example.com', total: 42.5 },
  { id: 2, email: 'lin@example.com', total: 12 },
  { id: 3, email: 'ada@example.com', total: 7.25 },
];

const shop = defineServer({
  id: 'shop',
  name: 'Shop',
  tools: {
    my_orders: {
      description: "The caller's orders, from a least total.",
      input: z.object({ atLeast: z.number().default(0).describe('The least total') }),
      annotations: { readOnlyHint: true },
      handler: ({ atLeast }, { caller }) => ({
        orders: orders.filter((order) => order.email === caller.email && order.total >= atLeast),
      }),
    },
  },
});

// Keys and records are kept in .patchbay/ under the current folder.
const patchbay = await createPatchbay({ servers: [shop] });

const app = express();
app.use(express.json());
app.use(patchbay.middleware);
app.get('/', (_request, response) => response.send('The shop is open.'));

const key = await patchbay.keys.create(`example-${Date.now()}`, { email: 'ada@example.com' });
const server = app.listen(Number(process.env.PORT ?? 3000), '127.0.0.1', () => {
  console.log(`Connect a client to http://localhost:${server.address().port}/s/shop/mcp with the key ${key}`);
});
