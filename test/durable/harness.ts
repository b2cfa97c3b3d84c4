import { createServer } from 'node:http';
import { expect } from 'vitest';
import { listenForTest } from '../support/loopback.ts';
import { bearer, post } from '../support/serve.ts';

export const ASKS = { elicitation: {} };
export const TASKS = { extensions: { 'io.modelcontextprotocol/tasks': {} } };
export const yes = (content = {}) => ({ action: 'accept', content });
export const no = { action: 'decline' };
export const textOf = (result) => result.content.map((block) => block.text).join('\n');
export const eventually = (read) => expect.poll(read, { timeout: 20_000, interval: 25 });

/** An API that lists every request as it arrives. `hold(path)` leaves the next one for that path unanswered. */
export async function startHoldingApi() {
  const seen = [];
  const holds = new Map();
  const server = createServer(async (request, response) => {
    const name = request.url.slice(1);
    seen.push(name);
    const hold = holds.get(name);
    holds.delete(name);
    if (hold) await new Promise(hold);
    response.writeHead(name.startsWith('broken') ? 400 : 200, {
      'Content-Type': 'application/json',
      'Set-Cookie': 'session=upstream-session',
    });
    response.end(JSON.stringify({ name }));
  });
  const origin = await listenForTest(server);
  const top = `connections:\n  api:\n    http: ${origin}\n`;
  /** Resolves, when the request has come, with the function that answers it. */
  const hold = (name) => new Promise((arrived) => holds.set(name, arrived));
  return { seen, hold, top };
}

export const write = (name) => `http: { connection: api, method: POST, path: /${name} }`;
export const read = (name) => `http: { connection: api, path: /${name} }`;

export const serverFile = (top, tools) => `${top}\ntools:\n${tools.replace(/^/gm, '  ')}\n`;

export const WRITE_ASK_WRITE = `refund:
  steps:
    - id: first
      ${write('first')}
    - id: approval
      ask: Refund order \${{ args.order ?? 1 }}?
    - id: second
      ${write('second')}
  result: \${{ steps.first.body.name }} and \${{ steps.second.body.name }}`;

/** One request of 2026-07-28, by hand, for what an official client would never send. */
export async function modern(address, method, params, { key, capabilities = ASKS, headers = {} } = {}) {
  const _meta = {
    'io.modelcontextprotocol/protocolVersion': '2026-07-28',
    'io.modelcontextprotocol/clientCapabilities': capabilities,
  };
  const name = params.name ?? params.uri ?? params.taskId;
  const { status, body } = await post(
    address,
    { jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } },
    {
      ...bearer(key),
      Accept: 'application/json, text/event-stream',
      'MCP-Protocol-Version': '2026-07-28',
      'Mcp-Method': method,
      ...(name && { 'Mcp-Name': name }),
      ...headers,
    },
  );
  return { http: status, ...body.result, ...(body.error && { rpcError: body.error }) };
}

/** Answers every request of a round alike. */
export const answering = (round, answer) => ({
  requestState: round.requestState,
  inputResponses: Object.fromEntries(Object.keys(round.inputRequests).map((key) => [key, answer])),
});

export async function recordsOf({ store }) {
  const records = [];
  for await (const record of store.runs.all()) records.push(record);
  return records;
}
