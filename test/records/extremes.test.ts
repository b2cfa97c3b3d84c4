import { expect, test } from 'vitest';
import { Secrets } from '../../src/base/secrets.ts';
import { runCli } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { makeWorkspace, openTool, openWorkspace } from '../support/workspace.ts';

const SECRET = 'open-sesame-0123456789';
const withKey = (url = 'http://127.0.0.1:9') => ({
  top: `connections:\n  api: { http: "${url}", headers: { X-Key: "\${{ env.SHOP_KEY }}" } }`,
  env: { SHOP_KEY: SECRET },
});

test('an error that a step continues past is masked too', async () => {
  const { url } = await startUpstream(
    (request, response) => void response.writeHead(401).end(`Bad key ${request.headers['x-key']}`),
  );
  const call = await openTool('steps: [{ onError: continue, http: { connection: api, path: / } }]', withKey(url));
  const { text } = await call();
  expect([text.includes('Bad key [secret SHOP_KEY]'), text.includes(SECRET)]).toEqual([true, false]);
});

test('a result that stands for a failure is masked, and its message says when it is shortened', async () => {
  const { runtime } = await openWorkspace(
    { 'servers/a.yaml': `${withKey().top}\ntools: { t: { result: 1 } }` },
    withKey(),
  );
  const entry = runtime.catalog.endpoint('a').entries.find('t');
  const run = async () => ({ isError: true, content: [{ type: 'text', text: SECRET + 'x'.repeat(20_000) }] });
  const call = { args: {}, identity: { caller: { id: 'me' }, role: 'admin' }, client: { via: 'library' } };
  const { result, error } = await runtime.tools.callTarget(
    { entry: { ...entry, tool: { ...entry.tool, run } }, args: call.args },
    call,
  );
  expect(result.content[0].text).toMatch(/^\[secret SHOP_KEY\]x{20000}$/);
  expect(error.message).toMatch(/^\[secret SHOP_KEY\]x+… \[shortened\]$/);
});

test('a cut never leaves part of a secret in a record or a result, nor links to a rest that is masked further', async () => {
  const files = { 'patchbay.yaml': 'limits: { recordValue: 3KB, result: 3KB }' };
  const echo = 'steps: [{ set: "${{ args.text }}" }]';
  const call = await openTool(echo, { ...withKey(), files });
  for (const before of [1985, 2985]) {
    const { record, text } = await call(
      { text: 'x'.repeat(before) + SECRET + 'y'.repeat(3000) },
      { fullResult: false },
    );
    expect(JSON.stringify(record) + text).not.toContain('open-sesame');
    // The rest is read from the record, so that must begin with what the caller was shown.
    expect(text).toContain('read the resource');
    expect(record.result.content[0].text.slice(0, 3000)).toBe(text.slice(0, 3000));
  }
  const sensitive = await openTool(`sensitive: [text]\n${echo}`, { files });
  expect((await sensitive({ text: 'x'.repeat(5000) }, { fullResult: false })).text).toContain('Ask for less.]');
});

test("a cached call does not lose its callee's sensitive fields", async () => {
  const { call } = await openWorkspace({
    'servers/hr.yaml': 'sensitive: [salary]\ntools: { pay: { result: { salary: 987654321 } } }',
    'servers/a.yaml': 'tools: { t: { steps: [{ cache: 5m, call: { tool: hr/pay } }] } }',
  });
  for (const { data, record } of [await call('a/t'), await call('a/t')]) {
    expect([data.salary, JSON.stringify(record).includes('987654321')]).toEqual([987654321, false]);
  }
});

test('deep JSON inside a text argument is masked whole, and the call has its record', async () => {
  const call = await openTool('sensitive: [ssn]\nsteps: [{ wait: 200ms }]');
  const { record } = await call({ note: `{"ssn":${'['.repeat(100_000)}${']'.repeat(100_000)}}` });
  expect([record.status, record.request.params.arguments.note]).toEqual(['ok', '[sensitive]']);
});

test('a record holds only so many steps, and says how many more ran', async () => {
  const files = { 'patchbay.yaml': 'limits: { recordSteps: 16KB }' };
  const call = await openTool(
    'steps: [{ id: all, each: { in: "${{ args.items }}", steps: [{ set: 1 }] } }]\nresult: ${{ steps.all.length }}',
    { files },
  );
  const { text, record } = await call({ items: new Array(999).fill(0) });
  expect([text, record.steps.length, record.stepsOmitted]).toEqual(['999', 100, 900]);
});

test('a huge wrong argument is refused at its first fault', async () => {
  const call = await openTool(
    'input: { type: object, properties: { names: { type: array, items: { type: string } } } }\nresult: 1',
  );
  expect((await call({ names: new Array(1_000_000).fill(0) })).error.details.faults).toEqual([
    '"names[0]" must be string, not number',
  ]);
});

test('tokens that have been replaced do not pile up', () => {
  const [secrets, owner] = [new Secrets(), {}];
  secrets.add('fixed-password');
  for (let count = 100; count < 200; count++) secrets.addPassing(`token-${count}`, owner);
  expect(secrets.mask('fixed-password token-100 token-198 token-199')).toBe('[secret] token-100 [secret] [secret]');
});

test('a public address without its scheme is refused at start', async () => {
  const { code, stderr } = await runCli(['serve', '--port', '0', '--dir', makeWorkspace()], {
    env: { PATCHBAY_PUBLIC_URL: 'mcp.example.com' },
  });
  expect([code, stderr]).toEqual([1, expect.stringContaining('with its scheme')]);
});

test('a long record has each step once, in the order that they began, though they end in another', async () => {
  const call = await openTool(`steps:
  - each:
      in: \${{ args.items }}
      concurrency: 7
      steps:
        - switch:
            - when: \${{ item % 50 === 0 }}
              steps: [{ id: pause, wait: 20ms }]
        - { id: last, set: "\${{ item }}" }`);
  const items = Array.from({ length: 600 }, (_, item) => item);
  const { steps } = (await call({ items })).record;
  expect(steps).toHaveLength(1 + 600 * 2 + 12);
  expect(steps.filter(({ status, durationMs }) => status !== 'ok' || durationMs === null)).toEqual([]);
  expect(steps[0]).toMatchObject({ kind: 'each', output: items });
  expect(steps.filter(({ kind }) => kind === 'switch').map((step) => step.items[0])).toEqual(items);
  for (const step of steps.filter(({ id }) => id === 'last')) expect(step.items).toEqual([step.output]);
});
