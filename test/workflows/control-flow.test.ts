import { expect, test, vi } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import { PatchbayError } from '../../src/base/errors.ts';
import { startUpstream } from '../support/upstream.ts';
import { openTool, openWorkspace } from '../support/workspace.ts';

test('the value comes from the last step that ran and has output', async () => {
  const call = await openTool(`steps:
  - set: first
  - id: skipped
    if: \${{ args.run }}
    set: second
  - progress: almost
  - wait: 1ms`);
  const { text, record } = await call({ run: false });
  expect(text).toBe('first');
  expect(record.steps.map(({ kind, status, attempts }) => [kind, status, attempts])).toEqual([
    ['set', 'ok', 1],
    ['set', 'skipped', 0],
    ['progress', 'ok', 1],
    ['wait', 'ok', 1],
  ]);
  expect((await call({ run: true })).text).toBe('second');
});

test('switch takes the first true branch, and ids in the others are null', async () => {
  const call = await openTool(`steps:
  - id: size
    switch:
      - when: \${{ args.n > 100 }}
        steps: [{ id: big, set: big }]
      - when: \${{ args.n > 10 }}
        steps: [{ set: medium }]
      - else: [{ set: small }]
result: ["\${{ steps.size }}", "\${{ steps.big }}"]`);
  const results = await Promise.all([500, 50, 5].map((n) => call({ n })));
  expect(results.map(({ data }) => data)).toEqual([
    ['big', 'big'],
    ['medium', null],
    ['small', null],
  ]);
});

test('each keeps order, bounds its concurrency, and gives every item its own ids', async () => {
  let [running, most] = [0, 0];
  const { url } = await startUpstream(async (request) => {
    most = Math.max(most, ++running);
    await vi.waitFor(() => expect(most).toBeGreaterThanOrEqual(3), { interval: 5, timeout: 10_000 });
    await new Promise((resolve) => setTimeout(resolve, 30 - 3 * Number(request.url.slice(1))));
    running--;
    return request.url;
  });
  const call = await openTool(
    `steps:
  - each:
      in: \${{ args.numbers }}
      as: n
      concurrency: 3
      steps:
        - { id: own, set: "\${{ n }}" }
        - { id: got, http: { connection: api, path: "/\${{ n }}" } }
        - set: \${{ steps.own }}\${{ steps.got.body }}`,
    { top: `connections:\n  api: { http: "${url}" }` },
  );
  const numbers = [1, 2, 3, 4, 5, 6, 7, 8];
  const { data, record } = await call({ numbers });
  expect([data, most]).toEqual([numbers.map((n) => `${n}/${n}`), 3]);
  expect(record.steps.filter((step) => step.id === 'own').map((step) => step.items)).toEqual(
    numbers.map((n) => [n - 1]),
  );
  expect((await call({ numbers: 'many' })).text).toContain('"in" must give a list');
});

test('parallel gives an object, and its first failure stops the other branches', async () => {
  const call = await openTool(`steps:
  - parallel:
      slow: [{ id: pause, wait: "\${{ args.pause }}" }, { set: 1 }]
      quick: [{ if: "\${{ args.fail }}", fail: Broke. }, { set: 2 }]`);
  expect((await call({ pause: '5ms' })).data).toEqual({ slow: 1, quick: 2 });
  const { text, record } = await call({ pause: '1m', fail: true });
  expect([text, record.status, record.steps.find((step) => step.id === 'pause').status]).toEqual([
    'Broke.',
    'error',
    'cancelled',
  ]);
});

test('onError: continue gives {error}, but does not swallow a cancellation', async () => {
  const call = await openTool(`steps:
  - { id: slow, wait: 1m, timeout: "20ms", onError: continue }
  - { wait: "\${{ args.pause }}", onError: continue }
result: \${{ steps.slow.error.code }}`);
  expect((await call({ pause: '1ms' })).text).toBe('timeout');
  const cancellation = new Cancellation();
  const pending = call({ pause: '1m' }, { cancellation });
  setTimeout(() => cancellation.cancel(new PatchbayError('cancelled', 'Stopped.')), 60);
  expect((await pending).status).toBe('cancelled');
});

test('a call ends at its limit, which the error names', async () => {
  const call = await openTool('steps: [{ wait: 1m }]', { files: { 'patchbay.yaml': 'limits: { call: 150ms }' } });
  expect((await call()).error).toMatchObject({ code: 'timeout', message: expect.stringContaining('limits.call') });
});

test('call makes a child run with the same caller, and a cycle ends at the limit', async () => {
  const { call, runtime } = await openWorkspace({
    'servers/a.yaml': `tools:
  outer:
    steps: [{ id: inner, call: { tool: b/who } }]
    result: \${{ steps.inner.data.id }}
  down:
    steps:
      - if: \${{ args.n > 0 }}
        call: { tool: a/down, args: { n: "\${{ args.n - 1 }}" } }`,
    'servers/b.yaml': 'tools:\n  who:\n    result: { id: "${{ caller.id }}" }',
  });
  const { text, record } = await call('a/outer');
  expect(text).toBe('local');
  expect(await runtime.store.runs.get(record.steps[0].childRun)).toMatchObject({
    server: 'b',
    tool: 'who',
    parent: record.id,
    status: 'ok',
  });
  expect((await call('a/down', { n: 16 })).status).toBe('ok');
  const { error } = await call('a/down', { n: 17 });
  expect([error.code, error.message.match(/Step/g).length]).toEqual(['limit_exceeded', 1]);
});

test('annotations follow from the steps, through calls, unless the file states them', async () => {
  const { runtime } = await openWorkspace({
    'servers/a.yaml': `tools:
  get: { steps: [{ http: { url: "https://api.example/" } }] }
  post: { steps: [{ each: { in: [1], steps: [{ http: { url: "https://api.example/", method: POST } }] } }] }
  search: { steps: [{ readOnly: true, http: { url: "https://api.example/", method: POST } }] }
  calls_get: { steps: [{ call: { tool: a/get } }] }
  calls_post: { steps: [{ call: { tool: a/post } }] }
  stated: { annotations: { readOnlyHint: true }, steps: [{ call: { tool: a/post } }] }`,
  });
  const hints = runtime.catalog
    .endpoint('a')
    .entries.all.map(({ listing }) => [listing.name, listing.annotations.readOnlyHint]);
  expect(Object.fromEntries(hints)).toEqual({
    get: true,
    post: false,
    search: true,
    calls_get: true,
    calls_post: false,
    stated: true,
  });
});

test('a reply nested past the limit is refused by name', async () => {
  const { url } = await startUpstream((request, response) => {
    const depth = Number(request.url.slice(1));
    response.setHeader('Content-Type', 'application/json').end('['.repeat(depth) + ']'.repeat(depth));
  });
  const call = await openTool('steps: [{ http: { connection: api, path: "/${{ args.depth }}" } }]', {
    top: `connections:\n  api: { http: "${url}" }`,
  });
  expect((await call({ depth: 200 })).status).toBe('ok');
  for (const depth of [201, 100_000]) expect((await call({ depth })).text).toContain('limits.jsonDepth');
});

test('null never becomes a path segment', async () => {
  const { url, requests } = await startUpstream(() => 'gone');
  const call = await openTool(
    'steps: [{ http: { connection: api, method: DELETE, path: "/orders/${{ args.id }}" } }]',
    { top: `connections:\n  api: { http: "${url}" }` },
  );
  expect([(await call({ id: null })).text, requests]).toEqual([expect.stringContaining('args.id }} has no value'), []]);
});
