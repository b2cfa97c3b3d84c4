import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { localIdentity } from '../../src/access/identity.ts';
import { runTests } from '../../src/authoring/replay/run-tests.ts';
import { saveTest } from '../../src/authoring/replay/save-test.ts';
import { toYaml } from '../../src/authoring/replay/test-file.ts';
import { FolderWorkspace } from '../../src/runtime/workspace/folder-workspace.ts';
import { YamlFile } from '../../src/workflow/definition/yaml-file.ts';
import { json, upstream } from '../http/upstream.ts';
import { bearer, connect, post, runCli, serveWorkspace } from '../support/serve.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';

const SHOP = `connections:
  api:
    http: \${{ env.API_URL }}
    headers:
      Authorization: Bearer \${{ env.API_KEY }}
  db:
    sqlite: ./shop.db
tools:
  price:
    input: { type: object, properties: { item: { type: string } }, required: [item] }
    steps:
      - id: quote
        http:
          connection: api
          path: /prices/\${{ args.item }}
    result:
      item: \${{ args.item }}
      price: \${{ steps.quote.body.price }}
`;
const withTool = (yaml) => `${SHOP}  tool:\n${yaml.replace(/^/gm, '    ')}\n`;
const offline = (dir, filters) => runTests(new FolderWorkspace(dir, {}), filters);

async function openShop(source = SHOP, files = {}) {
  const api = await upstream(({ path, headers }, response) => {
    if (path.includes('slow')) return;
    if (path.includes('missing')) return json(response, { message: 'No such item' }, 404);
    const body = { price: path.length, echo: headers.authorization, access_token: 'issued-by-the-api' };
    json(response, body, 200, { 'set-cookie': 'sid=cookie-value; Path=/', etag: 'v7' });
  });
  const env = { API_URL: api.url, API_KEY: 'key-from-env' };
  const opened = await openWorkspace({ 'servers/shop.yaml': source, ...files }, { env });
  new Database(join(opened.dir, 'shop.db')).exec('create table sales (item text unique)').close();
  const save = async (...call) => saveTest(opened.runtime, (await opened.call(...call)).runId);
  const edit = (from, to) => writeFiles(opened.dir, { 'servers/shop.yaml': source.replace(from, to) });
  return { ...opened, api, save, edit };
}

test('a recorded run passes with its upstream off, and fails when the result changes', async () => {
  const { dir, api, call, runtime, edit } = await openShop();
  const { runId } = await call('shop/price', { item: 'tea' });
  api.close();
  const saved = await runCli(['runs', 'save', runId, '--name', 'Price of tea', '--dir', dir]);
  expect(saved.stdout).toBe('Wrote tests/price-of-tea.yaml.\n');
  const passing = await runCli(['test', '--dir', dir]);
  expect(passing).toMatchObject({ code: 0, stdout: expect.stringContaining('1 passed, 0 failed') });

  edit('body.price }}', 'body.price * 2 }}');
  const failing = await runCli(['test', '--junit', 'out/junit.xml'], { cwd: dir });
  expect(failing.code).toBe(1);
  expect(failing.stderr).toMatch(/price-of-tea.yaml:\d+:1: The call ends differently.*- +price: 11\n *\+ +price: 22/s);
  expect(readFileSync(join(dir, 'out/junit.xml'), 'utf8')).toMatch(/failures="1".*name="Price of tea".*price: 22/s);
  expect((await runtime.store.runs.list({})).runs).toHaveLength(1);
  expect(await runtime.store.versions.list('shop')).toHaveLength(1);
});

describe('saving', () => {
  test('writes the call, its caller and its replies, with no secret', async () => {
    const { save } = await openShop();
    const { source, notes } = await save('shop/price', { item: 'tea' }, { identity: localIdentity('a@b.example') });
    expect(notes).toEqual([]);
    expect(parse(source)).toEqual({
      tool: 'shop/price',
      args: { item: 'tea' },
      caller: { id: 'local:a@b.example', name: 'a@b.example', email: 'a@b.example' },
      replies: [
        {
          step: 'quote',
          request: { connection: 'api', method: 'GET', path: '/prices/tea' },
          reply: { status: 200, body: { price: 11, echo: 'Bearer [secret API_KEY]', access_token: '[secret]' } },
        },
      ],
      expect: { result: { item: 'tea', price: 11 } },
    });
  });

  test('keeps headers and the request for a workflow that reads them', async () => {
    const { save } = await openShop(SHOP.replace('body.price }}', 'headers.etag + request.id }}'));
    const request = { id: 9, method: 'tools/call', params: { name: 'price', arguments: { item: 'tea' } } };
    const { source, notes } = await save('shop/price', { item: 'tea' }, { request });
    expect(notes).toEqual([]);
    expect(source).toContain('price: v79');
    expect(source).not.toContain('cookie-value');
  });

  test('expects errors, and never overwrites a test', async () => {
    const { save, dir } = await openShop();
    const saved = [await save('shop/price', { item: 'missing' }), await save('shop/price', {})];
    expect(saved.map(({ file }) => file)).toEqual(['tests/shop-price.yaml', 'tests/shop-price-2.yaml']);
    expect(saved.map(({ source }) => parse(source).expect.error)).toEqual([
      expect.stringContaining('404'),
      expect.stringContaining('item'),
    ]);
    expect(await offline(dir)).toMatchObject([{ status: 'passed' }, { status: 'passed' }]);
  });

  test('refuses a shortened record, an unknown tool and an unknown run', async () => {
    const { save, runtime, dir } = await openShop(SHOP, { 'patchbay.yaml': 'limits:\n  recordValue: 100B\n' });
    await expect(save('shop/price', { item: 'tea' })).rejects.toThrow(/only part of.*"quote".*limits.recordValue/);
    await expect(save('shop/nothing')).rejects.toThrow('names no tool');
    await expect(saveTest(runtime, 'nope')).rejects.toThrow('There is no run "nope"');
    expect(existsSync(join(dir, 'tests'))).toBe(false);
  });

  test('says so when the result depends on chance, which [any] then allows', async () => {
    const { save, dir } = await openShop(withTool('result: Ticket ${{ Math.random() }}.'));
    const { file, source, notes } = await save('shop/tool');
    expect(notes[0]).toContain('does not pass yet');
    writeFiles(dir, { [file]: source.replace(/Ticket .*/, 'Ticket [any].') });
    expect(await offline(dir)).toMatchObject([{ status: 'passed' }]);
  });

  test('takes the arguments of a call through call_tool', async () => {
    const { save } = await openShop(`discovery: search\n${SHOP}`);
    const args = { name: 'price', arguments: { item: 'tea' } };
    const request = { method: 'tools/call', params: { name: 'call_tool', arguments: args } };
    const { source, notes } = await save('shop/call_tool', args, { request });
    expect([parse(source).args, notes]).toEqual([{ item: 'tea' }, []]);
  });

  test('keeps the fields that its caller picked', async () => {
    const { save } = await openShop(`discovery: search\n${SHOP}`);
    const args = { name: 'price', arguments: { item: 'tea' }, pick: ['item'] };
    const request = { method: 'tools/call', params: { name: 'call_tool', arguments: args } };
    const { source, notes } = await save('shop/call_tool', args, { request });
    const { pick, expect: ending } = parse(source);
    expect([pick, ending, notes]).toEqual([['item'], { result: { item: 'tea' } }, []]);
  });

  test('is offered by the API', async () => {
    const { url, key, call } = await serveWorkspace({ 'servers/shop.yaml': 'tools:\n  hi:\n    result: 3\n' });
    const { runId } = await call('shop/hi');
    const saved = await post(`${url}/api/runs/${runId}/test`, { name: '问候' }, bearer(key));
    expect(saved.body).toMatchObject({ file: 'tests/问候.yaml', notes: [] });
    expect((await post(`${url}/api/tests/run`, {}, bearer(key))).body.results).toMatchObject([{ status: 'passed' }]);
  });

  test('writes any JSON value so that it reads back the same', () => {
    const odd = fc.constantFrom('<<', '\uFFFD', '\0', '${{ 1 }} #x', ' a\n b\n', 'a\r\nb', '1e3', 'null', '\n', '---');
    const text = fc.array(fc.oneof(odd, fc.string({ unit: 'binary', maxLength: 4 })), { maxLength: 3 });
    const texts = text.map((parts) => parts.join(''));
    fc.assert(
      fc.property(fc.oneof(fc.jsonValue(), fc.dictionary(texts, texts)), (value) => {
        const written = JSON.parse(JSON.stringify({ value }));
        expect(new YamlFile('', toYaml(written)).data).toEqual(written);
      }),
      { seed: 6, numRuns: 1500 },
    );
  });
});

describe('a replay', () => {
  test('touches no database, tool or clock, and ignores rate limits', async () => {
    const { save, dir, api } = await openShop(
      withTool(`rateLimit: { calls: 1, per: 1h }
steps:
  - transaction:
      connection: db
      steps:
        - sql: { connection: db, write: true, query: "insert into sales values ('tea')" }
        - id: count
          sql: { connection: db, query: select count(*) n from sales }
  - wait: 1ms
  - id: prices
    each:
      in: [a, bb, ccc]
      concurrency: 3
      steps:
        - call: { tool: shop/price, args: { item: "\${{ item }}" } }
  - code: return steps.count.rows[0].n + steps.prices[2].price`),
    );
    const { source } = await save('shop/tool');
    const sent = api.requests.length;
    rmSync(join(dir, 'shop.db'));
    const server = readFileSync(join(dir, 'servers/shop.yaml'), 'utf8');
    writeFiles(dir, { 'tests/again.yaml': source, 'servers/shop.yaml': server.replace('wait: 1ms', 'wait: 1h') });
    expect(parse(source).expect).toEqual({ result: '12' });
    expect(await offline(dir)).toMatchObject([{ status: 'passed' }, { status: 'passed' }]);
    expect([api.requests.length, existsSync(join(dir, 'shop.db'))]).toEqual([sent, false]);
  });

  test.each([
    ['accept', { result: 'Bought tea.' }],
    ['decline', { error: expect.stringContaining('The answer was no') }],
  ])('repeats a person who said %s, in a task', async (action, ending) => {
    const steps = 'steps:\n  - log: Asking\n  - id: sure\n    ask: Buy it?\nresult: Bought tea.';
    const { url, key, runtime } = await serveWorkspace({
      'servers/shop.yaml': withTool(`confirm: true\ntask: true\n${steps}`),
    });
    const client = await connect(`${url}/s/shop/mcp`, { key, capabilities: { elicitation: {} } });
    client.setRequestHandler('elicitation/create', ({ params }) => ({
      action: params.message.startsWith('Run') ? 'accept' : action,
    }));
    await client.callTool({ name: 'tool' });
    const [{ id }] = (await runtime.store.runs.list({})).runs;
    const { source, notes } = await saveTest(runtime, id);
    expect(notes).toEqual([]);
    expect(parse(source)).toMatchObject({ replies: [{ step: 'confirm' }, { step: 'sure' }], expect: ending });
  });

  test('shows that a record hides sensitive fields', async () => {
    const { save } = await openShop(`sensitive: [price]\n${SHOP}`);
    const { source, notes } = await save('shop/price', { item: 'tea' });
    expect(source).not.toContain('11');
    expect(notes).toEqual([expect.stringContaining('made-up values')]);
  });

  test('repeats a failure that stopped the steps beside it', async () => {
    const { save } = await openShop(
      withTool(`steps:
  - parallel:
      slow: [{ http: { connection: api, path: /slow } }]
      bad: [{ http: { connection: api, path: /missing } }]`),
    );
    expect(await save('shop/tool')).toMatchObject({ notes: [], source: expect.stringContaining('404') });
  });

  test('fails when a request differs, is new or is no longer sent, but not when a step is renamed', async () => {
    const { save, dir, edit } = await openShop();
    await save('shop/price', { item: 'tea' });
    const after = async (from, to) => {
      edit(from, to);
      return (await offline(dir))[0].failures.join('\n');
    };
    expect(await after(/quote/g, 'offer')).toBe('');
    expect(await after('/prices/', '/v2/')).toMatch(/different request.*- path: \/prices\/tea\n\+ path: \/v2\/tea/s);
    const extra = '      - http: { connection: api, path: /log }\n        onError: continue\n    result:';
    expect(await after('    result:', extra)).toMatch(/has no reply.*path: \/log/s);
    const constant = '    result: { item: tea, price: 11 }\n';
    expect(await after(/ {4}steps:.*/s, constant)).toContain('Step "quote" did not send this request');
  });
});

describe('tests written by hand', () => {
  const PRICE = 'tool: shop/price\nargs: { item: tea }\n';
  const resultOf = async (source, server = SHOP) =>
    (await offline(makeWorkspace({ 'servers/shop.yaml': server, 'tests/a.yaml': source })))[0];

  test('need only what matters, however the file was saved', async () => {
    const source = `${PRICE}replies:\n  - step: quote\n    reply: { body: { price: 2 } }\nexpect:\n  result: { price: 2, item: tea }\n`;
    expect(await resultOf(`\uFEFF${source.replaceAll('\n', '\r\n')}`)).toMatchObject({ status: 'passed' });
  });

  test('can answer for a model and a person, with settings whose variables are unset', async () => {
    const steps = 'steps:\n  - id: idea\n    llm: { prompt: Name a tea }\n  - id: sure\n    ask: { message: Buy it? }';
    const dir = makeWorkspace({
      'patchbay.yaml': 'allowedHosts: ["${{ env.HOST_NAME }}"]\n',
      'servers/shop.yaml': withTool(`${steps}\nresult: \${{ steps.sure.accepted && steps.idea.text }}`),
      'tests/a.yaml':
        'tool: shop/tool\nreplies:\n  - { step: idea, reply: { text: Assam } }\n  - { step: sure, reply: {} }\nexpect: { result: Assam }',
    });
    expect(await offline(dir)).toMatchObject([{ status: 'passed', failures: [] }]);
  });

  test.each([
    ['', /^tests\/a.yaml:1:1: error: The file is empty/],
    [`${PRICE}expects: {}`, /a.yaml:3:1: error: Unknown key "expects". Did you mean "expect"/],
    [`${PRICE}expect: {}`, /a.yaml:3:1: .*one of "result", "content", "error" and "allowed"/],
    ['tool: shop/prise\nexpect: { result: 1 }', /a.yaml:1:1: .*no tool "prise". Did you mean "price"/],
    ['tool: shoe/price\nexpect: { result: 1 }', /a.yaml:1:1: .*no server "shoe". Did you mean "shop"/],
    [`${PRICE}replies:\n  - step: quote\nexpect: { result: 1 }`, /a.yaml:4:5: .*one of "reply" and "error"/],
    [`${PRICE}replies:\n  - step: quote\n    reply: { price: 2 }\nexpect: { result: 1 }`, /a.yaml:5:5: .*body/s],
    [
      `${PRICE}replies:\n  - step: quote\n    reply: { status: 404 }\nexpect: { result: 1 }`,
      /would fail on the status/,
    ],
  ])('get a line and a remedy: %j', async (source, message) => {
    const { status, failures } = await resultOf(source);
    expect(status).not.toBe('passed');
    expect(failures.join('\n')).toMatch(message);
  });

  test('are chosen by path, name or tool', async () => {
    const dir = makeWorkspace({
      'servers/shop.yaml': withTool('result: 3'),
      'tests/a.yaml': 'name: Three\ntool: shop/tool\nexpect: { result: 3 }',
      'tests/more/b.yml': 'tool: shop/price\nexpect: { error: "[any]" }',
    });
    const chosen = async (filter) => (await offline(dir, [filter])).map(({ file, status }) => `${file} ${status}`);
    expect(await chosen('three')).toEqual(['tests/a.yaml passed']);
    expect(await chosen('shop/price')).toEqual(['tests/more/b.yml passed']);
    expect(await chosen('./tests/more')).toEqual(['tests/more/b.yml passed']);
    await expect(chosen('nothing')).rejects.toThrow('No test has "nothing"');
    expect(existsSync(join(dir, '.patchbay'))).toBe(false);
  });
});
