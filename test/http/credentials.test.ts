import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { openTool } from '../support/workspace.ts';
import { httpTool, json, upstream } from './upstream.ts';

const echo = ({ url, headers }, response) => json(response, { url, headers });
const base64 = (text) => Buffer.from(text).toString('base64');

test.each([
  [{ bearer: 'sesame-1' }, { headers: { authorization: 'Bearer sesame-1' } }],
  [
    { basic: { username: 'ann', password: 'sesame-1' } },
    { headers: { authorization: `Basic ${base64('ann:sesame-1')}` } },
  ],
  [{ apiKey: { name: 'X-Pass', value: 'sesame-1' } }, { headers: { 'x-pass': 'sesame-1' } }],
  [{ apiKey: { in: 'query', name: 'k', value: 'sesame-1' } }, { url: '/?k=sesame-1' }],
  [{ apiKey: { in: 'cookie', name: 'k', value: 'sesame-1' } }, { headers: { cookie: 'k=sesame-1' } }],
])('%j is sent, and is in no record even when echoed', async (auth, wire) => {
  const api = await upstream(echo);
  const { record } = await (await httpTool({ http: api.url, auth }, {}))();
  expect(api.requests[0]).toMatchObject(wire);
  expect(record.status).toBe('ok');
  expect(JSON.stringify(record)).not.toMatch(new RegExp(`sesame|${base64('ann:sesame-1')}`));
});

const LONG = 'sesame/opens+the=door';

test.each([
  ['a bearer token', { auth: { bearer: LONG } }],
  ['a password', { auth: { basic: { username: 'ann', password: LONG } } }],
  ['a key in the query', { auth: { apiKey: { in: 'query', name: 'k', value: LONG } } }],
  ['a header named like a key', { headers: { 'X-Api-Key': LONG } }],
  ['a variable named like a key', { headers: { 'X-Door': '${{ env.DOOR_KEY }}' } }],
])('%s that the API echoes does not reach the caller', async (_name, credential) => {
  const api = await upstream(echo);
  const connection = {
    http: api.url,
    ...credential,
    query: { region: '${{ env.REGION }}', keywords: 'machine-learning', token: 'short' },
  };
  const env = { DOOR_KEY: LONG, REGION: 'europe-north-east' };
  const { text } = await (await httpTool(connection, {}, { env }))();
  const anyForm = new RegExp(`sesame|${base64(`ann:${LONG}`)}`);
  expect(JSON.stringify([api.requests[0].url, api.requests[0].headers])).toMatch(anyForm);
  expect(text).not.toMatch(anyForm);
  expect(text).toContain('[secret');
  expect(text).toContain('region=europe-north-east&keywords=machine-learning&token=[secret');
});

test('a link that holds a credential is followed, and then masked', async () => {
  const api = await upstream(({ url }, response, count) =>
    json(response, { data: [url], next: count === 1 ? `${url}?page=2` : null }),
  );
  const step = { path: '/list', paginate: { items: '${{ body.data }}', next: '${{ body.next }}' } };
  const env = { BOT_TOKEN: 'sesame-opens-the-door' };
  const { text } = await (await httpTool({ http: `${api.url}/bot\${{ env.BOT_TOKEN }}` }, step, { env }))();
  expect(api.requests[1].url).toBe('/botsesame-opens-the-door/list?page=2');
  expect(JSON.parse(text)).toEqual(['/bot[secret BOT_TOKEN]/list', '/bot[secret BOT_TOKEN]/list?page=2']);
});

test('a step cannot replace a credential', async () => {
  const api = await upstream();
  const auth = { bearer: 'sesame-1', apiKey: { in: 'query', name: 'key', value: 'sesame-2' } };
  await (
    await httpTool({ http: api.url, auth }, { query: { key: 'mine', a: 1 }, headers: { Authorization: 'mine' } })
  )();
  expect(api.requests[0]).toMatchObject({ url: '/?a=1&key=sesame-2', headers: { authorization: 'Bearer sesame-1' } });
});

test('an empty credential is not sent, and a refusal says so', async () => {
  const api = await upstream((_, response) => response.writeHead(401).end());
  const { text } = await (await httpTool({ http: api.url, auth: { bearer: "${{ env.TOKEN ?? '' }}" } }, {}))();
  expect(api.requests[0].headers.authorization).toBeUndefined();
  expect(text).toMatch(/401 Unauthorized\. A credential of the connection is empty/);
});

test('credentials follow a redirect within the origin, and never to another or back', async () => {
  const other = await upstream((_, response) => json(response, {}, 307, { location: `${api.url}/back` }));
  const api = await upstream(({ path, url }, response) => {
    const location = { '/a': '/b', '/b': other.url + url }[path];
    return location ? json(response, {}, 307, { location }) : json(response, { done: true });
  });
  const connection = {
    http: api.url,
    headers: { 'X-Tenant': 'sesame-1' },
    query: { k: 'sesame-2' },
    auth: { bearer: 'sesame-3' },
  };
  const call = await httpTool(connection, {
    path: '/a',
    headers: { 'X-Own': 'sesame-4' },
    cookies: { c: 'sesame-5' },
    json: [1],
  });
  expect((await call()).data).toEqual({ done: true });
  const secretsIn = ({ url, headers }) => JSON.stringify([url, headers]).match(/sesame/g)?.length ?? 0;
  expect([...api.requests, ...other.requests].map(secretsIn)).toEqual([5, 5, 0, 0]);
  expect(other.requests[0]).toMatchObject({ method: 'POST', text: '[1]' });
});

test('a redirect loop ends, another scheme is refused, and an expected redirect is the reply', async () => {
  const api = await upstream(({ path }, response) =>
    json(response, { here: true }, 302, { location: path === '/' ? '/' : 'ftp://a.test/' }),
  );
  expect((await (await httpTool(api, {}))()).text).toMatch(/redirected more than 10 times/);
  expect((await (await httpTool(api, { path: '/ftp' }))()).text).toMatch(/not an HTTP address/);
  expect((await (await httpTool(api, { expect: 302 }))()).data).toEqual({ here: true });
});

test("`url` with a connection must be on the connection's origin", async () => {
  const [api, other] = [await upstream(), await upstream()];
  const call = await httpTool(api, { url: '${{ args.url }}' });
  for (const url of [other.url, `//127.0.0.1:${other.port}/`])
    expect((await call({ url })).text).toMatch(/not the origin of connection/);
  expect((await call({ url: `${api.url}/a?b=1` })).data).toEqual({ ok: true });
  expect([api.requests[0].url, other.requests.length]).toEqual(['/a?b=1', 0]);
});

test('a host that an expression chooses may not be private unless the step allows it', async () => {
  const api = await upstream();
  const whole = await httpTool(null, { url: '${{ args.url }}' });
  const part = await httpTool(null, { url: `http://\${{ args.host }}:${api.port}/` });
  const allowed = await httpTool(null, { url: '${{ args.url }}', allowPrivate: true });
  // This leaves a socket open, which a guarded step must not reuse.
  expect((await allowed({ url: `http://localhost:${api.port}` })).data).toEqual({ ok: true });
  for (const host of ['127.0.0.1', 'localhost', '2130706433', '0x7f.1', '[::ffff:127.0.0.1]']) {
    for (const { record } of [await whole({ url: `http://${host}:${api.port}/` }), await part({ host })]) {
      expect(record.error).toMatchObject({ code: 'blocked_address', message: expect.stringContaining('allowPrivate') });
    }
  }
  expect((await part({ host: `127.0.0.1:${api.port}/#` })).text).toMatch(/not part of a host name/);
  expect(api.requests).toHaveLength(1);
});

async function oauthApi(grant = {}) {
  const state = { issued: 0, valid: '' };
  const api = await upstream(({ path, headers, text }, response) => {
    if (path !== '/token')
      return json(
        response,
        { seen: headers.authorization },
        headers.authorization === `Bearer ${state.valid}` ? 200 : 401,
      );
    const known = headers.authorization === `Basic ${base64('app:s%3Asame')}`;
    if (!known || text !== 'grant_type=client_credentials&scope=a%20b')
      return json(response, { error: 'invalid_client' }, 401);
    state.valid = `granted-${++state.issued}`;
    json(response, { access_token: state.valid, expires_in: 3600, ...grant });
  });
  const open = (clientSecret) =>
    httpTool(
      { http: api.url, auth: { oauth: { tokenUrl: '/token', clientId: 'app', clientSecret, scopes: ['a', 'b'] } } },
      { method: 'POST' },
    );
  return { state, open };
}

test('five parallel calls share one token, and one renewal when it is refused', async () => {
  const { state, open } = await oauthApi();
  const call = await open('s:same');
  for (const issued of [1, 2]) {
    const outcomes = await Promise.all([call(), call(), call(), call(), call()]);
    expect(outcomes.map(({ record }) => record.status)).toEqual(Array(5).fill('ok'));
    expect(JSON.stringify(outcomes.map(({ record }) => record))).not.toContain('granted-');
    expect(state.issued).toBe(issued);
    state.valid = 'revoked';
  }
});

test('a token is renewed once it expires, and a refused client gets the reason', async () => {
  const { state, open } = await oauthApi({ expires_in: 0.05 });
  const call = await open('s:same');
  await expect.poll(async () => (await call()) && state.issued, { timeout: 10_000 }).toBeGreaterThan(1);
  expect((await (await open('wrong'))()).text).toMatch(
    /token request of connection "api" answered 401.*invalid_client/,
  );
});

test.each([
  ['a variable in a header', { headers: { 'X-Project': '${{ env.PROJECT_KEY }}' } }],
  ['a bearer token', { auth: { bearer: '${{ env.PROJECT_KEY }}' } }],
  ['a key in the query', { auth: { apiKey: { in: 'query', name: 'k', value: '${{ env.PROJECT_KEY }}' } } }],
])('an item that holds the value of %s is put back as it was', async (_name, credential) => {
  const item = { project: 'apollo-eleven-1969', note: 'see apollo-eleven-1969/7' };
  const api = await upstream((_, response) => json(response, item));
  const steps = [
    { id: 'item', http: { connection: 'api' } },
    { http: { connection: 'api', method: 'PUT', json: '${{ steps.item.body }}' } },
  ];
  const top = stringify({ connections: { api: { http: api.url, ...credential } } });
  await (await openTool(stringify({ steps }), { top, env: { PROJECT_KEY: item.project } }))();
  expect(JSON.parse(api.requests[1].text)).toEqual(item);
});

test.each([
  ['a user name that is the key', { auth: { basic: { username: 'sesame-4711', password: 'X' } } }],
  ['one of several cookies', { headers: { Cookie: 'lang=en; session=sesame-4711' } }],
  ['a token after its scheme', { headers: { Authorization: 'token sesame-4711' } }],
])('%s is masked when it is echoed alone', async (_name, credential) => {
  const api = await upstream((_, response) => json(response, { seen: 'sesame-4711', lang: 'en', size: 'X' }));
  const { data } = await (await httpTool({ http: api.url, ...credential }, {}))();
  expect(data).toEqual({ seen: expect.stringMatching(/^\[secret/), lang: 'en', size: 'X' });
});
