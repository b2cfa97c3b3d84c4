import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { McpServer, StreamableHttpTransport } from 'mcp-lite';
import { z } from 'zod';

const mcp = new McpServer({ name: 'bench', version: '1.0.0', schemaAdapter: (schema) => z.toJSONSchema(schema) });
const inputSchema = z.object({ text: z.string() });
mcp.tool('echo', { inputSchema, handler: ({ text }) => ({ content: [{ type: 'text', text }] }) });

const handle = new StreamableHttpTransport().bind(mcp);
const app = new Hono().all('/mcp', (context) => handle(context.req.raw));
serve({ fetch: app.fetch, hostname: '127.0.0.1', port: Number(process.env.PORT) });
