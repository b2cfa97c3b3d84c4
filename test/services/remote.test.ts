import { describe, expect, test } from 'vitest';
import { eventually, host } from './hosting.ts';
import { listenLocally, sendJson, startRemote } from './remote-servers.ts';

const onCalls = (act) => (request, response, body) =>
  body?.method === 'tools/call' && (act(request, response, body) ?? true);

test.each([404, 400])(
  'a session that is answered with %i is opened again, once, and each call resent',
  async (status) => {
    const remote = await startRemote('legacy', { unknownSession: status });
    const { use } = await host({ url: remote.url, checkEvery: '1h' });
    remote.sessions.clear();
    const outcomes = await Promise.all([1, 2, 3].map((n) => use('echo', { n })));
    expect(outcomes.map(({ text }) => text)).toEqual(['{"n":1}', '{"n":2}', '{"n":3}']);
    expect(remote.sessions.size).toBe(1);
  },
);

test('a call that is refused again after that is not sent a third time', async () => {
  const remote = await startRemote('legacy', {
    intercept: onCalls((_request, response) => response.writeHead(404).end()),
  });
  const { use } = await host({ url: remote.url });
  expect((await use('echo')).text).toContain('answered 404');
  expect(remote.calls()).toHaveLength(2);
});

test.each(['modern', 'legacy', 'sse'])(
  'a %s service is found when it comes up late, and after it restarts',
  async (kind) => {
    const remote = await startRemote(kind);
    remote.stop();
    const { health, use, names } = await host({ url: remote.url });
    expect(health()).toMatchObject({ status: 'down', lastError: expect.stringContaining('ECONNREFUSED') });
    await eventually(() => Date.parse(health().nextTry)).toBeGreaterThan(0);
    await remote.start();
    await eventually(names).toContain('echo');

    remote.stop();
    remote.sessions.clear();
    await new Promise((resolve) => setTimeout(resolve, 50));
    const waiting = use('echo', { a: 1 });
    await eventually(() => health().status).toBe('down');
    await remote.start();
    expect((await waiting).text).toBe('{"a":1}');
  },
);

test('checks notice a service that has gone, with no call made', async () => {
  const remote = await startRemote('modern');
  const { health } = await host({ url: remote.url, checkEvery: '100ms' });
  remote.stop();
  await eventually(() => health().status).toBe('down');
});

describe.each(['modern', 'legacy'])('on %s HTTP', (kind) => {
  test.each([
    ['before the reply', (request) => request.socket.destroy()],
    [
      'inside the reply',
      (request, response) =>
        response
          .writeHead(200, { 'content-type': 'text/event-stream' })
          .write(': wait\n\n', () => request.socket.destroy()),
    ],
  ])('a write whose connection drops %s happens once, with an unknown outcome', async (_when, drop) => {
    const remote = await startRemote(kind, { intercept: onCalls((...given) => void drop(...given)) });
    const { use } = await host({ url: remote.url });
    expect((await use('echo')).error.code).toBe('outcome_unknown');
    expect(remote.calls()).toHaveLength(1);
  });

  test('a write is tried again after 429, and not after 503', async () => {
    const statuses = [429, 503];
    const intercept = onCalls((_request, response) => response.writeHead(statuses.shift()).end());
    const remote = await startRemote(kind, { intercept });
    const { use } = await host({ url: remote.url });
    expect((await use('echo')).text).toContain('answered 503');
    expect(remote.calls()).toHaveLength(2);
  });

  test('a reply past limits.reply fails only its call', async () => {
    const remote = await startRemote(kind);
    const { use } = await host({ url: remote.url }, { files: { 'patchbay.yaml': 'limits: { reply: 100KB }' } });
    expect((await use('echo', { text: 'x'.repeat(300_000) })).text).toContain('raise limits.reply');
    expect((await use('echo')).status).toBe('ok');
  });
});

test('headers go with every request, stay out of records, and do not follow a redirect elsewhere', async () => {
  const strays = [];
  const elsewhere = await listenLocally((request, response) => strays.push(request.headers) && response.end());
  const intercept = onCalls((_request, response, { params }) =>
    params.arguments.away ? response.writeHead(307, { location: elsewhere.origin }).end() : false,
  );
  const remote = await startRemote('legacy', { intercept });
  const { use, runtime } = await host({ url: remote.url, headers: { Authorization: 'Bearer written-in-the-file' } });
  expect(JSON.stringify((await use('echo', { leak: 'written-in-the-file' })).record)).not.toContain('written-in');
  expect((await use('echo', { away: true })).status).toBe('error');
  await runtime.close();
  expect(new Set(remote.requests.map(({ headers }) => headers.authorization))).toEqual(
    new Set(['Bearer written-in-the-file']),
  );
  expect({ strays, sessionsLeft: remote.sessions.size }).toEqual({ strays: [], sessionsLeft: 0 });
});

test('an argument marked x-mcp-header is repeated in its header', async () => {
  const remote = await startRemote('modern');
  const { use } = await host({ url: remote.url });
  for (const region of ['eu west', '华北', 'a\r\nX-Other: 1'])
    expect((await use('routed', { region })).status).toBe('ok');
  expect(
    remote
      .calls()
      .slice(0, 2)
      .map(({ headers }) => headers['mcp-param-region']),
  ).toEqual(['eu west', '=?base64?5Y2O5YyX?=']);
});

test.each([
  [404, 'It answered HTTP 404. Check that "url" is its MCP address.'],
  [401, 'It answered HTTP 401. Check "headers".'],
  [200, 'It did not open an MCP connection'],
])('an address that answers %i to everything is explained', async (status, cause) => {
  const { origin } = await listenLocally((_request, response) => sendJson(response, status, { hello: 'world' }));
  const { health } = await host({ url: origin, headers: { Authorization: 'Bearer wrong-key' }, startTimeout: '5s' });
  expect(health()).toMatchObject({ status: 'down', lastError: expect.stringContaining(cause) });
});
