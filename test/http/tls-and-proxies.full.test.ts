import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { makeWorkspace } from '../support/workspace.ts';
import { httpTool, json, upstream } from './upstream.ts';

beforeEach(() => {
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY'])
    vi.stubEnv(name, undefined).stubEnv(name.toLowerCase(), undefined);
});
afterEach(() => vi.unstubAllEnvs());

function certificate() {
  const dir = makeWorkspace();
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=test';
  execFileSync('openssl', [...request.split(' '), '-addext', 'subjectAltName=IP:127.0.0.1'], {
    cwd: dir,
    stdio: 'ignore',
  });
  return { cert: readFileSync(join(dir, 'cert'), 'utf8'), key: readFileSync(join(dir, 'key'), 'utf8') };
}

async function secureUpstream(pair, answer) {
  const api = await upstream(
    answer,
    createServer({ ...pair, ca: pair.cert, requestCert: true, rejectUnauthorized: false }),
  );
  return { ...api, http: api.url.replace('http', 'https') };
}

test('a private authority is trusted only when the connection names it', async () => {
  const pair = certificate();
  const { http } = await secureUpstream(pair);
  const { text, record } = await (await httpTool({ http }, {}))();
  expect([text, record.steps[0].attempts]).toEqual([expect.stringMatching(/not trusted.*set "ca"/), 1]);
  expect((await (await httpTool({ http, ca: 'ca.pem' }, {}, { files: { 'ca.pem': pair.cert } }))()).data).toEqual({
    ok: true,
  });
  expect((await (await httpTool({ http, ca: 'gone.pem' }, {}))()).text).toMatch(
    /"ca" of connection "api" cannot be read/,
  );
});

test('a client certificate is shown to its origin and not after a redirect', async () => {
  const pair = certificate();
  const other = await secureUpstream(pair);
  const api = await secureUpstream(pair, (_, response) => json(response, {}, 302, { location: other.http }));
  await (await httpTool({ http: api.http, ca: pair.cert, clientCertificate: pair }, {}))();
  expect([api, other].map(({ requests }) => requests[0].socket.authorized)).toEqual([true, false]);
});

test('HTTPS_PROXY tunnels, HTTP_PROXY forwards, and NO_PROXY goes direct', async () => {
  const pair = certificate();
  const [secure, plain] = [await secureUpstream(pair), await upstream()];
  const proxy = await upstream(({ url }, response) => json(response, { forwarded: url }));
  const tunnels = [];
  proxy.server.on('connect', ({ url, headers }, socket) => {
    tunnels.push([url, headers['proxy-authorization']]);
    const onward = connect(secure.port, '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
    socket
      .on('error', () => {})
      .pipe(onward)
      .on('error', () => {})
      .pipe(socket);
  });
  vi.stubEnv('HTTPS_PROXY', proxy.url.replace('//', '//ann:pw@')).stubEnv('HTTP_PROXY', `127.0.0.1:${proxy.port}`);
  expect((await (await httpTool({ http: secure.http, ca: pair.cert }, {}))()).data).toEqual({ ok: true });
  expect(tunnels).toEqual([[`127.0.0.1:${secure.port}`, `Basic ${btoa('ann:pw')}`]]);
  expect((await (await httpTool(plain, { path: '/a' }))()).data).toEqual({ forwarded: `${plain.url}/a` });

  const chosen = await (await httpTool(null, { url: '${{ args.url }}' }))({ url: `http://localhost:${plain.port}` });
  expect([chosen.record.error.code, proxy.requests.length]).toEqual(['blocked_address', 1]);

  vi.stubEnv('NO_PROXY', 'example.test,127.0.0.1');
  expect((await (await httpTool(plain, {}))()).data).toEqual({ ok: true });
});
