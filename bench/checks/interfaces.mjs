import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Client, SSEClientTransport, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createPatchbay } from '../../dist/index.js';
import { finding, medianMs } from '../harness/measure.mjs';
import { createWorkspace, MAIN, patchbay, startPatchbay } from '../harness/patchbay.mjs';

const SIZES = [100, 1000];
const SOURCE = `tools:
  count:
    input: { type: object, properties: { rows: { type: array, items: { type: object, required: [id] } } } }
    steps:
      - id: names
        each: { in: "\${{ args.rows }}", steps: [{ set: "\${{ item.name }}" }] }
    result: \${{ steps.names.length }}
`;

/** Calls the tool with the arguments that the person's message holds, then repeats what it said. It takes no time. */
async function startModel() {
  const model = createServer(async (request, response) => {
    const last = (await json(request)).messages.at(-1);
    const call = { id: 'call_1', type: 'function', function: { name: 'bench__count', arguments: last.content } };
    const message = last.role === 'tool' ? { content: last.content } : { content: '', tool_calls: [call] };
    const choice = { delta: message, finish_reason: message.tool_calls ? 'tool_calls' : 'stop' };
    if (message.tool_calls) call.index = 0;
    response.setHeader('content-type', 'text/event-stream');
    response.end(`data: ${JSON.stringify({ choices: [choice] })}\n\ndata: [DONE]\n\n`);
  });
  await once(model.listen(0, '127.0.0.1'), 'listening');
  return model;
}

/** One call at a time, as a person would make it, through each way in and with the client's own time included. */
export async function interfaces(bench) {
  const workspace = createWorkspace({ bench: SOURCE });
  const { dir } = workspace;
  const headers = { authorization: `Bearer ${patchbay('keys', 'create', 'admin', '--admin', '--dir', dir)}` };
  const model = await startModel();
  const env = { DEEPSEEK_API_KEY: 'bench-key', DEEPSEEK_BASE_URL: `http://127.0.0.1:${model.address().port}` };
  const server = await startPatchbay(workspace, { ...bench, env });
  const library = await createPatchbay({ dir, log: { level: 'error' } });
  const clients = [];
  const mcp = async (transport, options) => {
    const client = new Client({ name: 'bench', version: '1' }, options);
    await client.connect(transport);
    clients.push(client);
    return async (args) => (await client.callTool({ name: 'count', arguments: args })).content[0].text;
  };
  const over = (Transport) => new Transport(new URL(server.url), { requestInit: { headers } });
  const api = async (path, body) => {
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const sent = { ...headers, ...(body && { 'content-type': 'application/json' }) };
    return (await fetch(`${server.origin}/api${path}`, { ...post, headers: sent })).json();
  };
  const ways = {
    'MCP 2026-07-28': await mcp(over(StreamableHTTPClientTransport), { versionNegotiation: { mode: 'auto' } }),
    'MCP 2025-11-25': await mcp(over(StreamableHTTPClientTransport)),
    'MCP over SSE': await mcp(over(SSEClientTransport)),
    stdio: await mcp(
      new StdioClientTransport({ command: process.execPath, args: [MAIN, 'stdio', 'bench', '--dir', dir] }),
    ),
    library: async (args) => (await library.call('bench/count', args)).text,
    'patchbay call': async (args) => patchbay('call', 'bench/count', JSON.stringify(args), '--dir', dir),
    chat: async (args) => (await api('/chat', { message: JSON.stringify(args) })).text,
    'a library call, then its record by the API': async (args) => {
      const { run } = await library.call('bench/count', args);
      return JSON.stringify(await api(`/runs/${run}`)).match(/"text":"(\d+)"/)?.[1];
    },
  };
  const findings = [];
  for (const [name, call] of Object.entries(ways)) {
    const ms = [];
    const rounds = name === 'patchbay call' ? 3 : 41;
    // Measured cold, the smaller size would flatter the ratio.
    await callMs(call, SIZES[1], rounds);
    for (const size of SIZES) ms.push(await callMs(call, size, rounds));
    const times = ms.map((each) => each.toFixed(1)).join(', ');
    findings.push(finding(`${name}, 1,000 / 100 (${times} ms)`, ms[1] / ms[0], 'x', { atMost: 12 }));
  }
  await Promise.all([...clients.map((client) => client.close()), library.close()]);
  await server.stop();
  model.close();
  return findings;
}

function callMs(call, size, rounds) {
  const args = { rows: Array.from({ length: size }, (_, id) => ({ id, name: `Row ${id}` })) };
  return medianMs(async () => {
    const answer = await call(args);
    if (answer !== String(size)) throw new Error(`${size} rows gave ${answer}.`);
  }, rounds);
}
