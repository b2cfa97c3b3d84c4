import { text as bodyOf } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { Secrets } from '../../src/base/secrets.ts';
import { host, plain } from '../services/hosting.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { openWorkspace } from '../support/workspace.ts';

const get = (path) => ({ http: { connection: 'api', path } });

async function echoed(connection, env) {
  const api = await startUpstream(({ url, headers }) => ({ url, headers }));
  const server = { connections: { api: { http: api.url, ...connection } }, tools: { echo: { steps: [get('/')] } } };
  const { call } = await openWorkspace({ 'servers/a.yaml': stringify(server) }, { env });
  const { result, record } = await call('a/echo');
  return JSON.stringify([result, record]);
}

test.each([
  ['X-Auth', 'GH_PAT', 'ghp_16C7e42F292c6912E7710c838347Ae178B4a'],
  ['X-Custom', 'THING', 'k3yAbc1234'],
  ['X-Api-Key', 'THING', 'sesame'],
  ['X-Custom', 'SHOP_KEY', 'abc'],
  ['X-Custom', 'THING', 'correct-horse-battery'],
])('the header %s from %s does not come back', async (header, variable, value) => {
  const shown = await echoed({ headers: { [header]: `\${{ env.${variable} }}` } }, { [variable]: value });
  expect(shown).not.toMatch(new RegExp(`\\b${value}\\b`));
  expect(shown).toContain(`[secret ${variable}]`);
});

test.each([
  ['STAGE', 'production'],
  ['WHERE', 'ap-southeast-2'],
  ['TENANT_ID', '3f2a9c1e-77aa-4c0b-9d55-0e1f2a3b4c5d'],
  ['MAX_TOKENS', '4096'],
  ['SORT_KEY', 'created'],
])('the setting %s=%s is not masked', async (variable, value) => {
  const shown = await echoed({ query: { v: `\${{ env.${variable} }}` } }, { [variable]: value });
  expect(shown).toContain(`v=${value}`);
  expect(shown).not.toContain('[secret');
});

test("a hosted service's own token reaches no caller, in any part of a result", async () => {
  const token = 'tok/9f8e+7d6c=';
  const env = { SERVICE: '${{ env.THEIRS }}', STAGE: '${{ env.STAGE }}' };
  const options = { env: { THEIRS: token, STAGE: 'production' }, open: serveWorkspace };
  const { url, key } = await host(plain({}, { env }), options);
  const client = await connect(`${url}/s/up/mcp`, { key });
  const own = JSON.parse((await client.callTool({ name: 'env', arguments: {} })).content[0].text);
  expect(own).toMatchObject({ SERVICE: '[secret THEIRS]', STAGE: 'production' });

  const content = [
    { type: 'resource', resource: { uri: `a://b?t=${encodeURIComponent(token)}`, text: token } },
    { type: 'resource', resource: { uri: 'a://b', blob: btoa(`t: ${token}`) } },
  ];
  const result = { content, structuredContent: { [token]: [token] } };
  const shown = await client.callTool({ name: 'raw', arguments: { result } });
  expect(JSON.stringify(shown)).not.toContain('9f8e');
  expect(atob(shown.content[1].resource.blob)).toBe('t: [secret THEIRS]');
});

test('steps work on the real value, also through a call, and a label is never written back', async () => {
  const item = { project: 'ALPHA-7781-x' };
  const written = [];
  const api = await startUpstream(async (request) => {
    if (request.method === 'PUT') written.push(JSON.parse(await bodyOf(request)));
    return item;
  });
  const put = (json) => ({ http: { connection: 'api', method: 'PUT', path: '/item', json } });
  const server = {
    connections: { api: { http: api.url, headers: { 'X-Project': '${{ env.PROJECT_KEY }}' } } },
    tools: {
      read: { steps: [get('/item')] },
      write: { input: { type: 'object' }, steps: [put('${{ args }}')] },
      copy: { steps: [{ id: 'item', call: { tool: 'a/read' } }, put('${{ steps.item.data }}')] },
    },
  };
  const { call } = await openWorkspace({ 'servers/a.yaml': stringify(server) }, { env: { PROJECT_KEY: item.project } });
  const { data, record } = await call('a/copy');
  expect(data).toEqual({ project: '[secret PROJECT_KEY]' });
  expect(JSON.stringify(record)).not.toContain(item.project);
  expect((await call('a/write', data)).text).toContain('stands for a hidden value');
  expect(written).toEqual([item]);
});

test("a password that is an ordinary word leaves other servers' data, and the protocol, alone", async () => {
  const api = await startUpstream(() => ({ role: 'text', sentence: 'a context' }));
  const tools = { read: { steps: [get('/')] } };
  const { call } = await openWorkspace(
    {
      'servers/a.yaml': stringify({ connections: { api: { http: api.url, auth: { bearer: '${{ env.A }}' } } }, tools }),
      'servers/b.yaml': stringify({ connections: { api: { http: api.url } }, tools }),
    },
    { env: { A: 'text' } },
  );
  const own = await call('a/read');
  expect([own.data, own.result.content[0].type]).toEqual([{ role: '[secret A]', sentence: 'a context' }, 'text']);
  expect((await call('b/read')).data.role).toBe('text');
});

test('a secret is found however it is escaped, and masking twice changes nothing', () => {
  const secrets = new Secrets();
  secrets.add('a1/b2+c3 "é&');
  secrets.add('secret');
  secrets.add('9007199254740993');
  const forms = ['a1\\/b2\\u002Bc3 \\"\\u00e9\\u0026', 'a1%2fb2%2Bc3+%22%C3%A9%26', 'a1&#47;b2+c3 &quot;é&amp;'];
  for (const form of forms) expect(secrets.mask(secrets.mask(`<${form}>`))).toBe('<[secret]>');
  expect(secrets.maskJson('[9007199254740993,9007199254740995]')).toBe('["[secret]",9007199254740995]');
});

test.each([
  ['postgres://app:s3cr3tPw@db/shop', 's3cr3tPw shop', '[secret URL] shop'],
  ['postgres://postgres:postgres@db/shop', 'postgres://postgres:postgres@db', 'postgres://[secret URL]db'],
  ['https://hooks.example/services/XyZ123abc456DEF789', '/services/XyZ123abc456DEF789', '/services/[secret URL]'],
  [
    'https://api.example/v1?appid=0a1b2c&lang=en',
    'https://api.example/v1 0a1b2c',
    'https://api.example/v1 [secret URL]',
  ],
])('of the address %s only the credential is masked', (address, text, masked) => {
  const secrets = new Secrets();
  secrets.addVariable('URL', address);
  expect(secrets.mask(text)).toBe(masked);
});

test('nor does a service show its token in a list', async () => {
  const tools = [{ name: 'find', description: 'Searches as k3yAbc1234.', inputSchema: { type: 'object' } }];
  const service = plain({ pages: { first: { tools } } }, { env: { TOKEN: '${{ env.THEIRS }}' } });
  const { hosted } = await host(service, { env: { THEIRS: 'k3yAbc1234' } });
  expect(hosted().tools[0].listing.description).toBe('Searches as [secret THEIRS].');
});
