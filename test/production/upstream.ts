import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { listenForTest } from '../support/loopback.ts';

export const PATIENT = { timeout: 20_000 };

/** An HTTP service that notes each request. Those to `/held` are answered only after `release`. */
export async function startGatedApi() {
  const requests = [];
  const gate = new AbortController();
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const { pathname, searchParams } = new URL(request.url, 'http://upstream');
    requests.push({ path: pathname, id: searchParams.get('id'), headers: request.headers, body });
    if (pathname === '/held' && !gate.signal.aborted) await once(gate.signal, 'abort');
    response.writeHead(pathname === '/missing' ? 404 : 200, { 'Content-Type': 'application/json' }).end('{}');
  });
  const origin = await listenForTest(server);
  const at = (path) => requests.filter((request) => request.path === path);
  return { url: origin, requests, at, release: () => gate.abort() };
}

export const SHOP = `
connections:
  up:
    http: \${{ env.UPSTREAM }}
    headers:
      X-Key: \${{ env.UPSTREAM_KEY ?? 'none' }}
tools:
  echo:
    input: &id { type: object, properties: { id: { type: string } }, required: [id] }
    result: \${{ args.id }}
  write:
    input: *id
    steps:
      - id: order
        http: { connection: up, method: POST, path: /write, query: { id: "\${{ args.id }}" } }
    result: \${{ args.id }}
  held:
    steps:
      - http: { connection: up, path: /held }
    result: released
`;

/** A stdio service whose tool `about` gives its process id and the `_meta` that it was sent. */
export const SERVICE_FILES = {
  'servers/hosted.yaml': `access: public\nservice: { command: ${JSON.stringify(process.execPath)}, args: [service.mjs] }`,
  'service.mjs': `
    import { createInterface } from 'node:readline';
    const results = {
      initialize: ({ protocolVersion }) => ({ protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'about', version: '1' } }),
      'tools/list': () => ({ tools: [{ name: 'about', inputSchema: { type: 'object' } }] }),
      'tools/call': ({ _meta }) => ({ content: [{ type: 'text', text: JSON.stringify({ pid: process.pid, _meta }) }] }),
    };
    // It does not end by itself when its input does.
    setTimeout(() => {}, 60000);
    for await (const line of createInterface({ input: process.stdin })) {
      const { id, method, params } = JSON.parse(line);
      const answer = results[method] ? { result: results[method](params) } : { error: { code: -32601, message: method } };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...answer }));
    }`,
};

export const textOf = (reply) => reply.body.result?.content[0].text;
