import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { startUpstream } from '../support/upstream.ts';
import { openTool, openWorkspace, writeFiles } from '../support/workspace.ts';

async function against(handler, steps) {
  const upstream = await startUpstream(handler);
  const call = await openTool(`steps:\n${steps}`, { top: `connections:\n  api: { http: "${upstream.url}" }` });
  return { call, requests: upstream.requests };
}

const status = (code, headers) => (_request, response) => void response.writeHead(code, headers).end();
const QUICK = 'retry: { delay: 1ms }';

test('a read is retried three times, after 500, 1000 and 1500 ms, each attempt in the record', async () => {
  const { call, requests } = await against(status(503), '  - http: { connection: api, path: / }');
  const [step] = (await call()).record.steps;
  expect(step).toMatchObject({
    status: 'error',
    attempts: 4,
    retries: [{ pauseMs: 500 }, { pauseMs: 1000 }, { pauseMs: 1500 }],
  });
  expect(step.retries[0].error.code).toBe('upstream_error');
  for (const [at, least] of [490, 990, 1490].entries())
    expect(requests[at + 1].at - requests[at].at).toBeGreaterThan(least);
});

test('a write that was refused with 429 is sent again, after Retry-After', async () => {
  const handler = (request, response, count) =>
    count === 1 ? status(429, { 'Retry-After': '1' })(request, response) : 'made';
  const { call, requests } = await against(handler, '  - http: { connection: api, path: /, method: POST }');
  expect((await call()).text).toBe('made');
  expect(requests[1].at - requests[0].at).toBeGreaterThan(990);
});

test.each([
  ['a 404', 404, `{ ${QUICK}, http: { connection: api, path: / } }`, 1],
  ['retry: false', 503, '{ retry: false, http: { connection: api, path: / } }', 1],
  ['a write, even when the file asks', 503, `{ ${QUICK}, http: { connection: api, path: /, method: POST } }`, 1],
  ['an idempotent write', 503, `{ ${QUICK}, idempotent: true, http: { connection: api, path: /, method: PUT } }`, 4],
  ['a block of reads', 503, `{ ${QUICK}, parallel: { a: [{ retry: false, http: { connection: api, path: / } }] } }`, 4],
])('requests made for %s', async (_name, code, step, count) => {
  const { call, requests } = await against(status(code), `  - ${step}`);
  expect([(await call()).status, requests.length]).toEqual(['error', count]);
});

test('a block or a call is not retried once a write inside it has begun', async () => {
  const upstream = await startUpstream((request, response) =>
    request.method === 'POST' ? 'made' : status(429)(request, response),
  );
  const steps =
    '[{ http: { connection: api, path: /, method: POST } }, { retry: false, http: { connection: api, path: / } }]';
  const { call } = await openWorkspace({
    'servers/a.yaml': `connections:
  api: { http: "${upstream.url}" }
tools:
  block: { steps: [{ ${QUICK}, parallel: { only: ${steps} } }] }
  caller: { steps: [{ ${QUICK}, call: { tool: a/block } }] }`,
  });
  await call('a/block');
  await call('a/caller');
  expect(upstream.requests.map((request) => request.method)).toEqual(['POST', 'GET', 'POST', 'GET']);
});

test('a cache is kept apart by input, caller and version, unless it is shared', async () => {
  const upstream = await startUpstream((_request, _response, count) => count);
  const source = `connections:
  api: { http: "${upstream.url}" }
tools:
  own: { steps: [{ cache: 5m, http: { connection: api, path: "/\${{ args.page }}" } }] }
  shared: { steps: [{ cache: { for: 5m, shared: true }, http: { connection: api, path: / } }] }
  brief: { steps: [{ cache: 1ms, http: { connection: api, path: / } }, { wait: 20ms }] }
`;
  const { call, dir, runtime } = await openWorkspace({ 'servers/a.yaml': source });
  const as = async (email, tool, page = 1) =>
    (await call(`a/${tool}`, { page }, { identity: localIdentity(email) })).text;
  expect([await as('ada', 'own'), await as('ada', 'own'), await as('ada', 'own', 2), await as('lin', 'own')]).toEqual([
    '1',
    '1',
    '2',
    '3',
  ]);
  expect([await as('ada', 'shared'), await as('lin', 'shared')]).toEqual(['4', '4']);
  expect((await call('a/shared')).record.steps[0]).toMatchObject({ cached: true, attempts: 0 });
  expect([await as('ada', 'brief'), await as('ada', 'brief')]).toEqual(['5', '6']);
  writeFiles(dir, { 'servers/a.yaml': `${source}# edited\n` });
  await runtime.refresh();
  expect(await as('ada', 'shared')).toBe('7');
});
