import { createServer } from 'node:http';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import { z } from 'zod';

const { TOOL, MOCK_URL, PORT } = process.env;
const reply = (text) => ({ content: [{ type: 'text', text }] });

const { inputSchema, run } = {
  echo: { inputSchema: z.object({ text: z.string() }), run: ({ text }) => reply(text) },
  in_stock: {
    inputSchema: z.object({ topic: z.string(), kb: z.int() }),
    async run(args) {
      const { opening, items, closing } = await (await fetch(`${MOCK_URL}/report?${new URLSearchParams(args)}`)).json();
      const found = items.filter((item) => item.stock > 0 && item.price < 20).map(({ id, name }) => ({ id, name }));
      return reply(JSON.stringify({ opening, found, closing }));
    },
  },
}[TOOL];

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: 'bench', version: '1.0.0' });
  server.registerTool(TOOL, { inputSchema }, run);
  return server;
});
createServer(toNodeHandler(handler)).listen(Number(PORT), '127.0.0.1');
