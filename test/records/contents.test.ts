import { readdirSync, readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { sql } from 'kysely';
import { expect, test, vi } from 'vitest';
import { post, serveWorkspace, toolCall } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { openTool } from '../support/workspace.ts';

test('every refused or failed call is a record of the request and of what the client was told', async () => {
  const upstream = await startUpstream((_request, response) => void response.writeHead(404).end('gone'));
  const source = `access: public
tools:
  get:
    input: { type: object, properties: { n: { type: integer } }, required: [n] }
    steps: [{ id: fetch, http: { url: "${upstream.url}" } }]`;
  const { url, runtime } = await serveWorkspace({ 'servers/a.yaml': source });
  const cases = {
    unknown_tool: toolCall('nope'),
    invalid_arguments: toolCall('get', { n: 'x' }),
    upstream_error: toolCall('get', { n: 1 }),
  };
  for (const [code, request] of Object.entries(cases)) {
    const { body } = await post(`${url}/s/a/mcp`, request);
    const told = body.error?.message ?? body.result.content[0].text;
    const record = await runtime.store.runs.get((await runtime.store.runs.list({})).runs[0].id);
    expect(record).toMatchObject({
      status: 'error',
      request,
      error: { code, message: told },
      result: { content: [{ text: told }] },
    });
  }
});

test('a secret reaches no record or error, even when the upstream sends it back', async () => {
  const secret = 's3cr3t "and/more"';
  const upstream = await startUpstream(
    (request, response) => void response.writeHead(400).end(`${request.url} ${request.headers['x-key']}`),
  );
  const source = `connections:
  api:
    http: ${upstream.url}
    headers: { X-Key: "\${{ env.SHOP_KEY }}" }
tools:
  get: { steps: [{ http: { connection: api, path: / } }] }`;
  const { call, dir, key } = await serveWorkspace({ 'servers/a.yaml': source }, { env: { SHOP_KEY: secret } });
  expect((await call('a/get', { again: secret })).text).toContain('[secret SHOP_KEY]');
  const stored = readdirSync(join(dir, '.patchbay'))
    .filter((name) => name.startsWith('patchbay.db'))
    .map((name) => readFileSync(join(dir, '.patchbay', name), 'latin1'))
    .join('');
  expect([stored.includes('[secret SHOP_KEY]'), stored.includes('s3cr3t'), stored.includes(key)]).toEqual([
    true,
    false,
    false,
  ]);
});

test('a long value is shortened in the record, which says so, but not for the next step', async () => {
  const call = await openTool('steps:\n  - { id: long, set: "${{ args.text }}" }\nresult: ${{ steps.long.length }}', {
    files: { 'patchbay.yaml': 'limits: { recordValue: 5KB }' },
  });
  const { text, record } = await call({ text: 'x'.repeat(6000) });
  expect([text, record.steps[0].output.$shortened]).toMatchObject(['6000', { limit: 'recordValue', characters: 6002 }]);
  expect((await call({ text: 'x'.repeat(4998) })).record.steps[0].output).toHaveLength(4998);
});

test('when the store is full, calls fail clearly, no write is sent, and nothing stored is lost', async () => {
  const upstream = await startUpstream(() => 'made');
  const source = `access: public\ntools:\n  echo: { result: fine }\n  write: { steps: [{ http: { url: "${upstream.url}", method: POST } }] }`;
  const { url, call, runtime } = await serveWorkspace({ 'servers/a.yaml': source });
  const before = await call('a/echo');
  const limitPages = (count) => sql.raw(`pragma max_page_count = ${count}`).execute(runtime.store.db);
  await limitPages(1);
  const padding = 'x'.repeat(100_000);
  for (const tool of ['echo', 'write']) {
    const { body } = await post(`${url}/s/a/mcp`, toolCall(tool, { padding }));
    expect(body.error?.message ?? body.result.content[0].text).toContain('disk may be full');
  }
  expect(upstream.requests).toEqual([]);
  await limitPages(1_000_000);
  await vi.waitFor(async () => expect((await call('a/write')).text).toBe('made'), { timeout: 10_000 });
  expect(await runtime.store.runs.get(before.runId)).toEqual(before.record);
});

test('a secret is masked, and text is found, however the client escapes them', async () => {
  const source =
    'access: public\nconnections:\n  api:\n    http: https://a.example/${{ env.API_KEY }}\ntools:\n  ok: { result: ok }';
  const { url, runtime } = await serveWorkspace({ 'servers/a.yaml': source }, { env: { API_KEY: 'abc/def+ghi' } });
  for (const written of ['abc\\/def+ghi 好', 'abc/def\\u002Bghi \\u597d'])
    await post(`${url}/s/a/mcp`, JSON.stringify(toolCall('ok', { text: '@' })).replace('@', written));
  const { runs } = await runtime.store.runs.list({ search: '好' });
  expect(runs).toHaveLength(2);
  for (const { id, argsPreview } of runs) {
    expect(argsPreview).toBe('{"text":"[secret API_KEY] 好"}');
    expect((await runtime.store.runs.get(id)).request.params.arguments.text).toBe('[secret API_KEY] 好');
  }
});

test.each([true, false])(
  'a large call is cancelled if its client leaves before it starts (%s)',
  async (directRoute) => {
    const { url, runtime } = await serveWorkspace(
      {
        'servers/a.yaml': 'access: public\ntools:\n  slow: { steps: [{ wait: 20s }] }',
      },
      { directRoute },
    );
    const body = JSON.stringify(toolCall('slow', { text: 'x'.repeat(3e6) }));
    const head = `POST /s/a/mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: ${body.length}`;
    connect(new URL(url).port, '127.0.0.1').end(`${head}\r\n\r\n${body}`).resume();
    const statuses = async () => (await runtime.store.runs.list({})).runs.map(({ status }) => status);
    await expect.poll(statuses, { timeout: 10_000 }).toEqual(['cancelled']);
  },
);
