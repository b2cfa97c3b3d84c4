import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { writeJson } from '../../src/base/exact-json.ts';
import { listenForTest } from '../support/loopback.ts';
import { bearer, post, runCli, serveWorkspace } from '../support/serve.ts';
import { overSse, WAYS_IN } from './ways-in.ts';

const LONG = '9007199254740993';
const VALUE = `{"id":${LONG},"list":[-18446744073709551617,0.1234567890123456789012,1e400],"text":"${LONG}"}`;
const save = (args) => `"name":"save","arguments":${args}`;

async function shop(options) {
  const bodies = [];
  const api = await listenForTest(
    createServer(async (request, response) => {
      bodies.push(await text(request));
      response.end();
    }),
  );
  const source = `access: public
connections:
  api:
    http: ${api}
tools:
  save:
    input:
      type: object
      properties:
        value: {}
        account: { type: integer, x-mcp-header: Account }
    steps:
      - progress: Saving
      - http: { connection: api, method: POST, path: /items, json: "\${{ args.value }}" }
    result: Saved.
  count:
    input: { type: object, properties: { n: { type: integer } } }
    output: { type: object, properties: { n: { type: integer } } }
    result: { n: "\${{ args.n }}" }
  which:
    steps:
      - id: asked
        ask:
          message: Which one?
          schema: { type: object, properties: { id: { type: integer } } }
      - http: { connection: api, method: POST, path: /items, json: "\${{ steps.asked }}" }
  slow:
    steps:
      - wait: 1m
`;
  const served = await serveWorkspace({ 'servers/shop.yaml': source }, options);
  const { runs } = served.runtime.store;
  const latest = async () => runs.get((await runs.list({})).runs[0]?.id ?? '');
  return { ...served, address: `${served.url}/s/shop/mcp`, bodies, latest };
}

describe.each(WAYS_IN)('over $name', ({ open, directRoute }) => {
  test('long numbers reach the upstream, the record and the reply with every digit', async () => {
    const { address, dir, bodies, latest } = await shop({ directRoute });
    const { ask, send, textOf, modern } = await open(address, dir);
    expect(await ask({ params: save(`{"value":${VALUE}}`) })).toContain('Saved.');
    expect(bodies).toEqual([VALUE]);
    expect(writeJson((await latest()).request)).toContain(VALUE);
    expect(await ask({ params: `"name":"count","arguments":{"n":${LONG}}` })).toContain(
      `"structuredContent":{"n":${LONG}}`,
    );

    for (const id of [LONG, '9007199254740992', '-123456789012345678901234567890']) {
      const heard = await ask({ id, params: save('{"value":1}'), meta: `"progressToken":${id}` });
      expect(heard).toContain(`"progressToken":${id}`);
      expect(heard).toMatch(new RegExp(`"id":${id}[,}]`));
      expect(await ask({ id, params: '"name":"nope"' })).toMatch(new RegExp(`"id":${id}[,}]`));
    }
    if (modern) return;
    const ids = [LONG, '9007199254740992'];
    const answers = await send(`[${ids.map((id) => textOf({ id, params: save(`{"value":[${id}]}`) }))}]`);
    expect(answers).toMatch(/"id":900719925474099[23][,}]/);
    await expect.poll(() => bodies.slice(-2).sort()).toEqual([`[${ids[1]}]`, `[${LONG}]`]);
  });

  test('an answer keeps its digits, and a cancellation finds a long id', async () => {
    const { address, dir, bodies, latest } = await shop({ directRoute });
    const { ask, write, textOf, modern } = await open(address, dir);
    const params = '"name":"which"';
    const answer = `{"action":"accept","content":{"id":${LONG}}}`;
    const { id, result } = JSON.parse(await ask({ params }));
    if (modern) {
      const responses = `{"${Object.keys(result.inputRequests)[0]}":${answer}}`;
      await ask({ id: '2', params: `${params},"requestState":"${result.requestState}","inputResponses":${responses}` });
    } else await write(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${answer}}`);
    await expect.poll(() => bodies.join(), { timeout: 10_000 }).toContain(`"id":${LONG}`);
    if (modern) return;

    const status = () =>
      expect.poll(async () => `${(await latest()).tool} ${(await latest()).status}`, { timeout: 10_000 });
    const calling = write(textOf({ id: LONG, params: '"name":"slow"' }));
    await status().toBe('slow running');
    await write(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":${LONG}}}`);
    await status().toBe('slow cancelled');
    await calling;
  });
});

test.each(WAYS_IN.slice(0, 2))('over $name a header must repeat every digit', async ({ open, directRoute }) => {
  const { address, bodies } = await shop({ directRoute });
  const { ask } = await open(address);
  const call = (account, header) =>
    ask({ params: save(`{"account":${account},"value":1}`) }, { 'Mcp-Param-Account': header });
  expect(await call(LONG, '9007199254740992')).toContain('-32020');
  expect(await call('9007199254740992', LONG)).toContain('-32020');
  expect(bodies).toEqual([]);
  expect(await call(LONG, LONG)).toContain('Saved.');
  expect(await call('7', '7.0')).toContain('Saved.');
});

test('a POST to another process reaches its SSE stream whole, or is refused', async () => {
  const { address, dir, bodies } = await shop();
  const { ask, close } = await overSse(address, dir, (await serveWorkspace(dir)).url);
  expect(await ask({ id: LONG, params: save(`{"value":${VALUE}}`) })).toContain(`"id":${LONG}`);
  close();
  expect(await ask({ params: save('{"value":2}') })).toContain('the request was not run');
  expect(bodies).toEqual([VALUE]);
});

test('the command line keeps every digit, in an argument and on standard input', async () => {
  const { dir, bodies } = await shop();
  const args = `{"value":${VALUE}}`;
  await runCli(['call', 'shop/save', args, '--dir', dir]);
  await runCli(['call', 'shop/save', '-', '--dir', dir], { input: `\uFEFF${args}\r\n` });
  expect(bodies).toEqual([VALUE, VALUE]);
});

test('the API keeps every digit of an answer', async () => {
  const { address, url, key, bodies, latest } = await shop();
  await post(address, { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'which' } });
  const [{ questions }] = await (await fetch(`${url}/api/approvals`, { headers: bearer(key) })).json();
  const answer = `{"key":"${questions[0].key}","action":"accept","content":{"id":${LONG}}}`;
  await post(`${url}/api/approvals/${(await latest()).id}`, answer, bearer(key));
  await expect.poll(() => bodies.join(), { timeout: 10_000 }).toContain(`"id":${LONG}`);
});

test('text in another encoding is refused, not mangled', async () => {
  const { address, bodies } = await shop();
  const body = Buffer.from(
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{${save('{"value":"é"}')}}}`,
    'latin1',
  );
  const reply = await fetch(address, { method: 'POST', body, headers: { 'Content-Type': 'application/json' } });
  expect((await reply.json()).error).toMatchObject({ code: -32700, message: expect.stringContaining('UTF-8') });
  expect(bodies).toEqual([]);
});
