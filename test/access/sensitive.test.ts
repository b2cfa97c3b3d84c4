import { createServer } from 'node:http';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { SensitiveFields } from '../../src/calls/sensitive.ts';
import { listenForTest } from '../support/loopback.ts';
import { serveWorkspace } from '../support/serve.ts';
import { callWith } from './visitor.ts';

const CARD = '4111 1111/1111"1111';
const SALARY = 987_654;
const LEAK = /4111|987654/;

async function setUp(settings = '') {
  const upstream = createServer((request, response) => {
    response.writeHead(request.url.includes('refuse') ? 400 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ Salary: SALARY, asked: request.url, city: 'Lyon', padding: 'x'.repeat(3000) }));
  });
  const upstreamUrl = await listenForTest(upstream);
  const served = await serveWorkspace({
    'patchbay.yaml': settings,
    'servers/pay.yaml': `
sensitive: [salary]
tools:
  charge:
    sensitive: [card, name]
    input: { type: object, properties: { card: { type: string }, way: { enum: [accept, refuse] } } }
    steps:
      - id: up
        http:
          url: ${upstreamUrl}/\${{ args.way }}/\${{ args.card }}
          query:
            number: \${{ args.card }}
      - id: logged
        code: |
          console.log('card', args.card)
          return { renamed: steps.up.body.Salary }
      - call:
          tool: plain/echo
          args:
            text: \${{ args.card }}
    result: \${{ args.card }} earns \${{ steps.logged.renamed }} in \${{ steps.up.body.city }}
`,
    'servers/plain.yaml': `
tools:
  echo:
    result: \${{ args }}
  front:
    steps:
      - call:
          tool: pay/charge
          args:
            way: accept
            card: \${{ args.number }}
`,
  });
  const call = async (name, args) => (await callWith(`${served.url}/mcp`, served.key, name, args)).body;
  const rows = () => served.runtime.store.db.selectFrom('runs').select(['head', 'body']).execute();
  // Times and ids are digits too.
  const stored = async () =>
    JSON.stringify(await rows()).replace(
      /(startedAt|durationMs|childRun|run|id)\\":[^,]+|127.0.0.1:\d+|admin-[\da-f-]{36}/g,
      '',
    );
  return { ...served, call, stored };
}

test('the caller gets the values, and no part of any record has them', async () => {
  const { call, stored, runtime } = await setUp();
  const { result } = await call('pay__charge', { card: CARD, way: 'accept' });
  expect(result.content[0].text).toBe(`${CARD} earns ${SALARY} in Lyon`);
  expect(await stored()).not.toMatch(LEAK);
  const [{ id }] = (await runtime.store.runs.list({ tool: 'charge' }, {})).runs;
  expect(await runtime.store.runs.get(id)).toMatchObject({
    argsPreview: '{"card":"[sensitive]","way":"accept"}',
    request: { params: { name: 'pay__charge', arguments: { card: '[sensitive]' } } },
    result: { content: [{ type: 'text', text: '[sensitive] earns [sensitive] in Lyon' }] },
    steps: [
      { id: 'up', output: { body: { Salary: '[sensitive]', city: 'Lyon' } } },
      { output: { renamed: '[sensitive]' }, logs: ['[sensitive]'] },
      { kind: 'call' },
    ],
  });
});

test.each([
  ['an upstream refuses', 'pay__charge', { card: CARD, way: 'refuse' }],
  ['the arguments are wrong', 'pay__charge', { card: { number: CARD }, way: CARD }],
  ['the tool is misspelt', 'pay__chrage', { card: CARD }],
  ['a tool that marks nothing calls it', 'plain__front', { number: CARD }],
  ['a preview would cut the value', 'pay__charge', { way: 'accept', note: 'x'.repeat(160) + CARD, card: CARD }],
])('nothing is left in the records when %s', async (_case, name, args) => {
  const { call, stored } = await setUp();
  await call(name, args);
  expect(await stored()).toContain('[sensitive]');
  expect(await stored()).not.toMatch(LEAK);
});

test('a value inside an output that is too long to record is still masked where it goes next', async () => {
  const { call, stored } = await setUp('limits: { recordValue: 1KB }');
  await call('pay__charge', { card: CARD, way: 'accept' });
  expect(await stored()).toContain('$shortened');
  expect(await stored()).not.toMatch(LEAK);
});

test('a tool that marks nothing is recorded as it is', async () => {
  const { call, stored } = await setUp();
  await call('plain__echo', { card: CARD });
  expect(await stored()).toMatch(LEAK);
});

test('any value is found in any text, as it is or encoded', () => {
  const value = fc.string({ minLength: 3, unit: fc.constantFrom(...'0123 /"\\&é卡😀') });
  const around = fc.string({ unit: fc.constantFrom(...'xyz.,') });
  const form = fc.constantFrom(String, encodeURIComponent, (text) => JSON.stringify(text).slice(1, -1));
  const property = fc.property(fc.array(value), value, around, around, form, (others, card, before, after, encode) => {
    const fields = new SensitiveFields().add(['card']);
    fields.learn({ rows: [...others, card].map((each) => ({ card: each })) });
    expect(fields.hide(before + encode(card) + after)).toBe(`${before}[sensitive]${after}`);
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});

test('a server masks its fields in the tools that it includes, called by name or from a script', async () => {
  const { call, runtime } = await serveWorkspace({
    'servers/staff.yaml': 'tools:\n  find: { result: { salary: 987654, card: "4111-2222", city: Lyon } }',
    'servers/front.yaml':
      'discovery: code\ninclude: [staff/*]\nsensitive: [card]\ntoolRules: { find: { sensitive: [salary] } }',
  });
  expect((await call('front/find')).data.salary).toBe(987654);
  expect((await call('front/run_script', { code: 'return (await tools.find({})).salary' })).text).toBe('987654');
  const results = [];
  for await (const { result } of runtime.store.runs.all()) results.push(JSON.stringify(result.content));
  expect(results).toHaveLength(3);
  expect(results.join()).toContain('Lyon');
  expect(results.join()).not.toMatch(LEAK);
});

test("an included tool's run keeps the including server and its fields through a restart", async () => {
  const first = await serveWorkspace({
    'servers/staff.yaml': 'tools:\n  find: { confirm: true, result: { salary: 987654 } }',
    'servers/front.yaml': 'include: [staff/*]\nsensitive: [salary]',
  });
  const { runId } = await first.call('front/find');
  await first.runtime.close();
  const { durable, store } = (await serveWorkspace(first.dir)).runtime;
  await durable.answerQuestion(runId, 'confirm', { action: 'accept', content: {} }, localIdentity());
  await expect
    .poll(() => store.runs.get(runId), { timeout: 10_000 })
    .toMatchObject({ status: 'ok', calledOn: 'front', result: { structuredContent: { salary: '[sensitive]' } } });
});
