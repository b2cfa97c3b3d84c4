import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { plain, serviceFile } from '../services/hosting.ts';
import { serveWorkspace } from '../support/serve.ts';

const KEY = 'io.modelcontextprotocol/';
const CLIENT = { name: 'c', version: '1' };

const FLOWS = `access: public
tools:
  relay:
    steps: [{ call: { tool: up/raw, args: "\${{ args }}" } }]
  counted:
    steps: [{ progress: one }, { log: halfway }, { progress: two }]
    result: done
  nested:
    steps: [{ progress: before }, { call: { tool: flows/counted } }]
  failing:
    steps: [{ progress: one }, { fail: No. }]
  question:
    steps: [{ progress: one }, { ask: Sure? }]
    result: agreed
  later:
    task: required
    result: done
`;

const block = fc.oneof(
  fc.record({
    type: fc.constant('text'),
    text: fc.oneof(fc.string({ unit: 'grapheme' }), fc.constant('长"\n'.repeat(400))),
  }),
  fc.constant({ type: 'image', data: 'AAAA', mimeType: 'image/png' }),
  fc.constant({ type: 'resource_link', uri: 'file:///a', name: 'a' }),
);
const hostedResult = fc.record(
  {
    content: fc.array(block, { maxLength: 2 }),
    structuredContent: fc.constantFrom({ a: 1 }, [1, 2], { rows: Array(300).fill('row') }),
    isError: fc.boolean(),
    _meta: fc.constant({ 'example/trace': 1 }),
  },
  { requiredKeys: ['content'] },
);
const raw = hostedResult.map((result) => ({ result }));
const questions = [
  { method: 'roots/list' },
  { method: 'sampling/createMessage', params: { messages: [], maxTokens: 5 } },
  { method: 'elicitation/create', params: { message: 'Sure?', requestedSchema: { type: 'object', properties: {} } } },
];
const ANSWERS = {
  'roots/list': { roots: [] },
  'sampling/createMessage': { role: 'assistant', model: 'm', content: { type: 'text', text: 'Hi' } },
  'elicitation/create': { action: 'accept', content: {} },
};

const calls = fc.record({
  tool: fc.oneof(
    fc.tuple(fc.constant('up/raw'), raw),
    fc.tuple(fc.constant('flows/relay'), raw),
    fc.tuple(fc.constant('up/ask'), fc.constantFrom(...questions)),
    fc.constantFrom(['up/steps', {}], ['up/refuse', { code: -32602 }]),
    fc.tuple(fc.constantFrom(...['counted', 'nested', 'failing', 'question', 'later'].map((name) => `flows/${name}`))),
  ),
  era: fc.constantFrom('modern', 'modern', 'session', 'session', 'sessionless'),
  capabilities: fc.constantFrom(
    {},
    { elicitation: {}, sampling: {}, roots: { listChanged: true } },
    { elicitation: { form: {} }, sampling: {}, roots: {}, extensions: { [`${KEY}tasks`]: {} } },
  ),
  progressToken: fc.constantFrom(undefined, 7, 'token'),
  logLevel: fc.constantFrom(undefined, 'debug', 'error'),
  accept: fc.constantFrom(...Array(4).fill('application/json, text/event-stream'), 'application/json'),
  refuses: fc.constantFrom(false, false, true),
});

/** Ids, handles, ports and times differ between two servers. */
const comparable = (json) =>
  JSON.parse(
    json
      .replace(/"(id|requestId)":"[^"]*:0"/g, '"$1":"asked"')
      .replace(/"(run|requestState|taskId|createdAt|lastUpdatedAt|ttlMs|pollIntervalMs)":("[^"]*"|\d+)/g, '"$1":""')
      .replace(/"inputRequests":\{"[^"]*"/, '"inputRequests":{"key"')
      .replace(/localhost:\d+|127\.0\.0\.1:\d+|\d{4}-[\dT:.-]+Z|(?=[\w.-]*\d)[\w.-]{17,}/g, '…'),
  );

/** Everything that a client hears of one call, answering what it is asked. */
async function converse(
  { url },
  { tool: [reference, args], era, capabilities, progressToken, logLevel, accept, refuses },
) {
  const [server, name] = reference.split('/');
  const headers = { 'Content-Type': 'application/json', Accept: accept };
  const send = (message) =>
    fetch(`${url}/s/${server}/mcp`, { method: 'POST', headers, body: JSON.stringify({ jsonrpc: '2.0', ...message }) });
  const _meta = { progressToken };
  if (era === 'modern') {
    Object.assign(headers, { 'MCP-Protocol-Version': '2026-07-28', 'Mcp-Method': 'tools/call', 'Mcp-Name': name });
    _meta[`${KEY}protocolVersion`] = '2026-07-28';
    _meta[`${KEY}clientCapabilities`] = capabilities;
    _meta[`${KEY}clientInfo`] = CLIENT;
    _meta[`${KEY}logLevel`] = logLevel;
  } else if (era === 'session') {
    const params = { protocolVersion: '2025-11-25', capabilities, clientInfo: CLIENT };
    headers['Mcp-Session-Id'] = (await send({ id: 0, method: 'initialize', params })).headers.get('mcp-session-id');
    if (logLevel) await send({ id: 0, method: 'logging/setLevel', params: { level: logLevel } });
  }
  const response = await send({ id: 1, method: 'tools/call', params: { name, arguments: args, _meta } });
  const about = { status: response.status, type: response.headers.get('content-type') };
  if (about.type !== 'text/event-stream') return { ...about, heard: [comparable(await response.text())] };
  const heard = [];
  let rest = '';
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const events = (rest + text).split('\n\n');
    rest = events.pop();
    for (const json of events.flatMap((event) => /^data: (.*)$/ms.exec(event)?.[1] ?? [])) {
      const { id, method } = JSON.parse(json);
      heard.push(comparable(json));
      const error = { code: -1, message: 'Not now.' };
      if (method && id !== undefined) await send(refuses ? { id, error } : { id, result: ANSWERS[method] });
    }
  }
  return { ...about, heard };
}

test('the direct route and the SDK agree on hosted tools, sessions, progress, logs and questions', async () => {
  const files = { 'servers/flows.yaml': FLOWS, 'servers/up.yaml': serviceFile(plain(), { access: 'public' }) };
  const [direct, sdk] = [await serveWorkspace(files), await serveWorkspace(files, { directRoute: false })];
  for (const { runtime } of [direct, sdk]) await runtime.catalog.endpoint('up').ready();
  const [viaDirect, viaSdk] = [direct, sdk].map(({ runtime }) => vi.spyOn(runtime.tools, 'call'));
  const seen = new Set();
  const agree = async (call) => {
    // Such a question waits in the inbox and keeps its call in flight, so that the service's next one has no owner.
    const hasAnswer = call.era === 'session' && call.accept.includes('stream') && call.capabilities.roots;
    const isForm = call.tool[1]?.method === 'elicitation/create';
    fc.pre(call.tool[0] !== 'up/ask' || (hasAnswer && !(isForm && call.refuses)));
    const [ours, theirs] = await Promise.all([converse(direct, call), converse(sdk, call)]);
    expect(ours).toEqual(theirs);
    expect(ours.type === 'text/event-stream').toBe(ours.heard.length > 1);
    for (const { method, result } of ours.heard) seen.add(method ?? result?.resultType);
  };
  await fc.assert(fc.asyncProperty(calls, agree), { seed: 20_260_729, numRuns: 250, endOnFailure: true });
  const kinds = ['notifications/progress', 'notifications/message', ...Object.keys(ANSWERS), 'input_required', 'task'];
  expect([...seen]).toEqual(expect.arrayContaining(kinds));
  // Only the SDK route calls a tool by its name.
  expect([viaDirect.mock.calls.length, viaSdk.mock.calls.length]).toEqual([0, 250]);
}, 90_000);
