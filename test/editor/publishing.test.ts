import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { signedIn } from '../access/visitor.ts';
import { serveWorkspace, toolCall } from '../support/serve.ts';
import { writeFiles } from '../support/workspace.ts';

const FILE = 'servers/shop.yaml';
const SHOP = 'tools:\n  ping:\n    result: pong\n';
const TOKEN = 'f3a9c1d27b6e4805a1c9';

async function serve(files = {}) {
  const served = await serveWorkspace({ [FILE]: SHOP, ...files }, { allowProblems: true });
  const read = (name = FILE) => readFileSync(join(served.dir, name), 'utf8');
  async function as(role) {
    const visitor = await signedIn(served, `${role}@example.com`, { role });
    return (method, path, body) => visitor.send(method, `/api/editor/files/shop${path}`, body);
  }
  const admin = await as('admin');
  const save = (source, more = {}) => admin('PUT', '', { source, base: read(), ...more });
  async function edit(source) {
    writeFiles(served.dir, { [FILE]: source });
    await served.runtime.refresh();
  }
  return { ...served, read, as, admin, save, edit };
}

describe('a text that is in no version', () => {
  it('is kept as a copy when it is overwritten or removed, and never serves', async () => {
    const { admin, save, edit, runtime, call } = await serve();
    const texts = [`${SHOP}  new:\n    reslt: an hour of work\n`, 'tools: [ # half done\n'];
    await edit(texts[0]);
    expect((await save(SHOP.replace('pong', 'second'))).body.version).toBe(2);
    await edit(texts[1]);
    expect((await call('shop/ping')).result.content[0].text).toBe('second');
    await new Publisher(runtime).remove('shop', { identity: localIdentity() });
    expect((await admin('GET', '/versions')).body.map(({ version }) => version).sort()).toEqual([-1, -2, 1, 2]);
    expect((await admin('GET', '/versions/-1')).body).toEqual({ source: texts[0], previous: SHOP });
    expect((await admin('GET', '/versions/-2')).body.source).toBe(texts[1]);
  });

  it('is not copied when a version has it, or when the save is refused', async () => {
    const { admin, save, edit } = await serve();
    await save(SHOP.replace('pong', 'second'));
    await edit('tools: [');
    expect((await save(SHOP, { base: SHOP })).status).toBe(409);
    expect((await admin('GET', '/versions')).body.map(({ version }) => version)).toEqual([2, 1]);
  });
});

describe('a credential in clear', () => {
  const step = (settings) =>
    `tools:\n  ping:\n    steps:\n      - http: ${JSON.stringify({ url: 'http://127.0.0.1:1/', ...settings })}\n`;
  const connection = (settings) => `connections:\n  api: ${JSON.stringify(settings)}\n${SHOP}`;
  const http = 'http://127.0.0.1:1';

  it('is neither published nor recorded by a debug run', async () => {
    const { admin, save, read, runtime } = await serve();
    for (const source of [
      step({ headers: { Authorization: 'Bearer short' } }),
      step({ headers: { 'X-Api-Key': 12345678 } }),
      step({ headers: { 'X-Shop': TOKEN } }),
      step({ headers: { Cookie: `theme=dark; session=${TOKEN}` } }),
      step({ query: { api_key: 'abc' } }),
      step({ url: `${http}/\${{ args.id }}?key=${TOKEN}` }),
      connection({ http, auth: { bearer: 'abc' } }),
      connection({ http, auth: { apiKey: [{ name: 'k', value: 'abc' }] } }),
      connection({ http, auth: { basic: { username: 'me', password: 'abc' } } }),
      connection({ postgres: 'postgres://me:abc@127.0.0.1:1/shop' }),
      `service:\n  command: absent\n  env: { GITHUB_TOKEN: abc }\n`,
    ]) {
      expect((await save(source)).body.error?.message, source).toContain('holds a credential');
      const tried = await admin('POST', '/debug', { source, request: JSON.stringify(toolCall('ping')) });
      expect(tried.body.error?.message, source).toContain('holds a credential');
    }
    expect(read()).toBe(SHOP);
    expect((await runtime.store.runs.list({})).runs).toEqual([]);
  });

  it('is told apart from ordinary settings', async () => {
    const { admin } = await serve();
    for (const source of [
      step({ headers: { 'Idempotency-Key': TOKEN, 'X-Tenant-Id': TOKEN, 'X-Auth-User': 'alice', 'X-Author': 'me' } }),
      step({ headers: { Authorization: 'Bearer ${{ args.token }}', 'X-Api-Key': "${{ 'demo' }}" } }),
      step({ query: { key: 'name', sort_key: 'date', page_token: TOKEN, max_tokens: 5, commit: TOKEN } }),
      connection({ http, auth: { apiKey: { name: 'X-Api-Key', value: '${{ env.KEY ?? 1 }}' } } }),
      connection({ postgres: 'postgres://me:${{ env.PASSWORD ?? 1 }}@127.0.0.1:1/shop' }),
    ]) {
      const { problems } = (await admin('POST', '/check', { source })).body;
      expect(
        problems.filter(({ message }) => message.includes('credential')),
        source,
      ).toEqual([]);
    }
  });

  it('blocks no other edit while the file has it, cannot come back, and is hidden in old versions', async () => {
    const written = connection({ http, auth: { bearer: TOKEN } });
    const { as, admin, save } = await serve({ [FILE]: written, '.env': `KEY=${TOKEN}\n` });
    const [viewer, editor] = [await as('viewer'), await as('editor')];
    const { source } = (await viewer('GET', '')).body;
    expect(source).toBe(written.replace(TOKEN, '[secret]'));
    expect((await viewer('POST', '/check', { source })).body.problems).toMatchObject([{ severity: 'warning' }]);
    expect((await save(written.replace('pong', 'second'))).status).toBe(200);
    expect((await save(written.replace(TOKEN, '${{ env.KEY }}'))).status).toBe(200);
    expect((await save(written)).status).toBe(422);
    for (const path of ['/versions/1', '/versions/3'])
      for (const visitor of [viewer, editor])
        expect(JSON.stringify((await visitor('GET', path)).body)).not.toContain(TOKEN);
    expect((await admin('GET', '/versions/1')).body.source).toBe(written);
  });
});

it.each([
  ['a misspelt key', SHOP.replace('result', 'reslt')],
  ['text that is not YAML', `\uFEFF# The shop.\r\n---\r\ndisabled: false\r\ntools: [\r\n`],
  ['a call of a tool that is not there', `${SHOP}  lost:\n    steps:\n      - call: { tool: shop/none }\n`],
])('disables a server whose file has %s', async (_, broken) => {
  const { runtime, edit, call, read } = await serve();
  await edit(broken);
  expect((await call('shop/ping')).status).toBe('ok');
  await new Publisher(runtime).setDisabled('shop', true, localIdentity());
  expect((await call('shop/ping')).status).toBe('error');
  expect(read().replace(/disabled: true\s+/, '')).toBe(broken.replace('disabled: false\r\n', ''));
  await expect(new Publisher(runtime).setDisabled('shop', false, localIdentity())).rejects.toThrow('servers/shop.yaml');
  await edit(SHOP);
  expect((await call('shop/ping')).status).toBe('ok');
});

it('tells an editor what needs an admin before anything is published', async () => {
  const { as, admin } = await serve();
  const editor = await as('editor');
  const source = `access: public\n${SHOP}`;
  const refusal = 'Only an admin can make a server public.';
  expect((await editor('POST', '/check', { source })).body).toMatchObject({
    saveRefusal: refusal,
    debugRefusal: refusal,
  });
  expect((await editor('POST', '/review', { source })).body.refusal).toBe(refusal);
  expect((await editor('POST', '/check', { source: SHOP })).body.saveRefusal).toBeUndefined();
  expect((await admin('POST', '/review', { source })).body.refusal).toBeUndefined();
});

it('follows a renamed tool into the servers that call or include it', async () => {
  const desk = 'tools:\n  ask:\n    steps:\n      - call: { tool: shop/ping } # kept\n';
  const { admin, save, read, call } = await serve({
    'servers/desk.yaml': desk,
    'servers/hall.yaml': 'include: [shop/ping]\n',
  });
  const dependents = async (source) => (await admin('POST', '/review', { source })).body.dependents;
  expect((await dependents('tools:\n  other:\n    result: no\n'))[0]).toEqual({
    id: 'desk',
    references: [{ from: 'shop/ping' }],
    updatable: false,
  });
  const renamed = SHOP.replace('ping', 'hello');
  expect(await dependents(renamed)).toMatchObject([
    { id: 'desk', updatable: true },
    { id: 'hall', updatable: true },
  ]);
  expect((await save(renamed, { followRenames: {} })).body.notUpdated).toEqual([]);
  expect(read('servers/desk.yaml')).toBe(desk.replace('ping', 'hello'));
  for (const tool of ['desk/ask', 'hall/hello']) expect((await call(tool)).result.content[0].text).toBe('pong');
});

it('follows a renamed argument into other servers, also through an include, and only warns of a removed one', async () => {
  const shop = (fields) =>
    `tools:\n  find:\n    input: { type: object, properties: { ${fields} } }\n    result: \${{ args }}\n`;
  const caller = (tool) => `tools:\n  ask:\n    steps:\n      - call: { tool: ${tool}, args: { city: Oslo } } # kept\n`;
  const { admin, save, read, call } = await serve({
    [FILE]: shop('city: { type: string }, zip: {}'),
    'servers/desk.yaml': caller('shop/find'),
    'servers/hall.yaml': 'include: [shop/*]\n',
    'servers/porch.yaml': caller('hall/find'),
  });
  const dependents = async (fields) => (await admin('POST', '/review', { source: shop(fields) })).body.dependents;
  expect(await dependents('city: { type: string }')).toEqual([]);
  for (const fields of ['zip: {}', 'count: { type: number }, zip: {}'])
    expect(await dependents(fields)).toEqual([
      { id: 'desk', references: [{ from: 'shop/find(city)' }], updatable: false },
      { id: 'porch', references: [{ from: 'hall/find(city)' }], updatable: false },
    ]);
  expect((await save(shop('town: { type: string }, zip: {}'), { followRenames: {} })).body.notUpdated).toEqual([]);
  expect(read('servers/desk.yaml')).toBe(caller('shop/find').replace('city', 'town'));
  for (const tool of ['desk/ask', 'porch/ask']) expect(JSON.parse((await call(tool)).text)).toEqual({ town: 'Oslo' });
});
