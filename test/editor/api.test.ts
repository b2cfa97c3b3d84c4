import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { signedIn } from '../access/visitor.ts';
import { bearer, serveWorkspace, toolCall } from '../support/serve.ts';

const SHOP = 'tools:\n  ping:\n    result: pong\n';
const DRAFT = `tools:
  Add up:
    steps:
      - id: doubled
        each:
          in: \${{ args.numbers }}
          as: n
          steps:
            - id: twice
              set: \${{ n * 2 }}
    result: \${{ request.params._meta.note }}
`;

async function serve() {
  const served = await serveWorkspace({ 'servers/shop.yaml': SHOP });
  async function api(method, path, body, { key = served.key, signal } = {}) {
    const headers = { ...bearer(key), ...(body && { 'content-type': 'application/json' }) };
    const reply = await fetch(`${served.url}/api/editor/${path}`, {
      method,
      headers,
      signal,
      body: JSON.stringify(body),
    });
    return { status: reply.status, body: reply.status === 204 ? undefined : await reply.json() };
  }
  const debug = (source, request, options) =>
    api('POST', 'files/shop/debug', { source, request: JSON.stringify(request) }, options);
  return { ...served, api, debug, file: () => readFileSync(join(served.dir, 'servers/shop.yaml'), 'utf8') };
}

const request = {
  ...toolCall('add_up'),
  params: { name: 'add_up', arguments: { numbers: [4, 5] }, _meta: { note: 'hi' } },
};

it('runs a draft on the whole request, records it as a debug run, and publishes nothing', async () => {
  const { debug, call, file } = await serve();
  const { body: run } = await debug(DRAFT, request);
  expect(run).toMatchObject({
    status: 'ok',
    debug: true,
    draft: DRAFT,
    request,
    result: { content: [{ text: 'hi' }] },
  });
  expect(file()).toBe(SHOP);
  expect((await call('shop/add_up')).error.code).toBe('unknown_tool');
});

it('says what is wrong with a request that is not a tool call', async () => {
  const { api, debug } = await serve();
  const notJson = await api('POST', 'files/shop/debug', { source: SHOP, request: '{"a":' });
  expect(notJson).toMatchObject({
    status: 400,
    body: { error: { message: expect.stringContaining('not valid JSON') } },
  });
  expect((await debug(SHOP, { ...request, method: 'tools/list' })).body.error.message).toMatch(/tools\/call.*method/s);
});

it('cancels a debug run when the browser stops waiting', async () => {
  const { debug, runtime } = await serve();
  const stop = new AbortController();
  const running = debug('tools:\n  slow:\n    steps:\n      - wait: 4m\n', toolCall('slow'), { signal: stop.signal });
  await expect.poll(() => runtime.runner.active.size, { timeout: 10_000 }).toBe(1);
  stop.abort();
  await expect(running).rejects.toThrow();
  await expect
    .poll(async () => (await runtime.store.runs.list({})).runs[0]?.status, { timeout: 10_000 })
    .toBe('cancelled');
});

it("previews a template with a run's values, within the sandbox's limits", async () => {
  const { api, debug } = await serve();
  const { body: run } = await debug(DRAFT, request);
  const preview = async (template) =>
    (await api('POST', 'preview', { template, run: run.id, variables: { n: 'steps.0' } })).body;
  expect(await preview('${{ steps.doubled.map((x) => x + 1) }}')).toEqual({ json: '[9,11]' });
  expect(await preview('${{ n }} gives ${{ steps.twice }}')).toEqual({ json: '"4 gives 8"' });
  expect(await preview('${{ args.missing }}')).toEqual({});
  expect((await preview("${{ 'x'.repeat(1e6) }}")).json).toMatch(/^"x{299}…$/);
  expect((await preview('${{ env.PATH }}')).error).toContain('env');
  expect((await preview('${{ (() => { for (;;); })() }}')).error).toContain('200ms');
});

it('refuses a save that is stale or invalid, and writes nothing', async () => {
  const { api, file } = await serve();
  expect((await api('PUT', 'files/shop', { source: DRAFT, base: 'name: Older\n' })).status).toBe(409);
  expect((await api('PUT', 'files/shop', { source: DRAFT, base: null })).status).toBe(409);
  expect((await api('PUT', 'files/shop', { source: 'tools: [', base: SHOP })).status).toBe(422);
  expect(file()).toBe(SHOP);
  expect((await api('PUT', 'files/shop', { source: DRAFT, base: SHOP })).body.version).toBe(2);
  expect((await api('GET', 'files/shop/versions/2')).body).toEqual({ source: DRAFT, previous: SHOP });
  expect((await api('GET', 'files/shop/versions/x')).status).toBe(404);
});

it('explains a connection that cannot be used', async () => {
  const { api } = await serve();
  const test = async (settings) =>
    (await api('POST', 'files/shop/test-connection', { name: 'db', settings })).body.error.message;
  expect(await test({ sqlite: './absent.db' })).toContain('absent.db');
  expect(await test({ postgres: '${{ env.SHOP_DB }}' })).toContain('SHOP_DB');
  expect(await test({ sqlite: 'a.db', pol: 1 })).toMatch(/^Unknown key "pol"/);
});

it('debugs a tool while others in the draft are unfinished', async () => {
  const { debug } = await serve();
  const source = `${SHOP}  empty: {}\n  typo:\n    descripton: x\n  lost:\n    result: \${{ steps.none }}\n`;
  expect((await debug(source, toolCall('ping'))).body).toMatchObject({ status: 'ok', draft: SHOP });
  expect((await debug(source, toolCall('typo'))).body.error.message).toMatch(/:6:5: .*descripton/);
  expect((await debug('tools: [', toolCall('ping'))).body.error.code).toBe('invalid_definition');
});

it('tells an editor only of the variables that the files name', async () => {
  const served = await serveWorkspace({
    'servers/shop.yaml': `connections:\n  api:\n    http: \${{ env.SHOP_URL }}\n${SHOP}`,
    '.env': 'SHOP_URL=http://127.0.0.1:1\nPAYROLL_TOKEN=not-for-editors\n',
  });
  const names = async (role) =>
    (await (await signedIn(served, `${role}@example.com`, { role })).send('GET', '/api/editor/variables')).body;
  expect(await names('admin')).toContain('PAYROLL_TOKEN');
  expect(await names('editor')).toEqual(['SHOP_URL']);
});
