import { node, serviceFile } from '../services/hosting.ts';

/** A hosted service that lists these schemas, and answers a call with its `reply` argument, or else with all of them. */
export const hosting = (schemas) => ({
  'servers/up.yaml': serviceFile({ ...node('up.mjs'), protocol: 'legacy' }),
  'up.mjs': `import { createInterface } from 'node:readline';
const tools = Object.entries(${JSON.stringify(schemas)}).map(([name, schema]) => (
  { name, inputSchema: { type: 'object', ...schema }, annotations: { readOnlyHint: true } }));
for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo: { name: 'up', version: '1' } },
    'tools/list': { tools },
    'tools/call': params?.arguments?.reply ?? { content: [{ type: 'text', text: JSON.stringify(params?.arguments) }] },
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
}`,
});
