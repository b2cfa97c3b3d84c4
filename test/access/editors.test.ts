import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { serveWorkspace } from '../support/serve.ts';
import { signedIn } from './visitor.ts';

// Nothing here is ever connected to: each text is only saved or refused.
const SHOP = `
allow: { groups: [shop] }
toolRules:
  close_account: { allow: { groups: [finance] } }
connections:
  api:
    http: https://api.invalid
    headers:
      Authorization: \${{ env.API_KEY }}
  db: { sqlite: ./shop.db }
tools:
  orders:
    input: { type: object, properties: { kind: { enum: [open] } } }
    steps:
      - http: { connection: api, path: /orders }
  Close account:
    steps:
      - http: { connection: api, path: /close, method: POST }
  refund:
    allow: { groups: [finance] }
    steps:
      - http: { connection: api, path: /refund, method: POST }
`;
const FILES = {
  '.env': 'API_KEY=the-secret-value',
  'patchbay.yaml': 'editors:\n  connections: [shop/db]\n  hosts: ["*.listed.invalid"]',
  'servers/shop.yaml': SHOP,
  'servers/hr.yaml':
    'tools:\n  holidays: { result: 1 }\n  pay: { title: salaries, allow: { groups: [hr] }, result: 2 }',
  'servers/guarded.yaml':
    'connections:\n  db: { sqlite: ./shop.db, hide: [payroll] }\n  docs: { documents: ./handbook, allow: { hr: { groups: [hr] } } }',
  'servers/misc.yaml': 'tools:\n  time: { result: 1 }',
  'servers/lobby.yaml': 'access: public\ntools:\n  hello: { result: 1 }',
  'servers/hosted.yaml': 'disabled: true\nservice: { command: never-started }',
};

const step = (one) => (file) => Object.assign(file, { tools: { ...file.tools, added: { steps: [one] } } });
const set = (fields) => (file) => Object.assign(file, fields);
const connection = (settings) => set({ connections: { added: settings } });
const sql = (query) => step({ sql: { connection: 'db', write: true, query } });

const REFUSED = [
  ['a stdio service', 'new', set({ service: { command: 'never-started' } })],
  ['a script', 'new', set({ service: { script: './never-started.ts' } })],
  ['a remote service', 'new', set({ service: { url: 'https://a.listed.invalid/mcp' } })],
  ['starting a disabled service', 'hosted', set({ disabled: false })],
  [
    'a variable in a header',
    'new',
    connection({ http: 'https://a.listed.invalid', headers: { x: '${{ env.API_KEY }}' } }),
  ],
  [
    'a key file',
    'new',
    connection({ http: 'https://a.listed.invalid', clientCertificate: { cert: 'a.pem', key: '.env' } }),
  ],
  ['an unlisted host', 'new', connection({ http: 'https://a.listed.invalid@other.invalid' })],
  ["Patchbay's own store", 'new', connection({ sqlite: '.patchbay/patchbay.db' })],
  ['a copy of a connection', 'new', set({ connections: parse(SHOP).connections })],
  ['moving a connection', 'shop', (file) => Object.assign(file.connections.api, { http: 'https://a.listed.invalid' })],
  [
    'repointing a shared one',
    'shop',
    (file) => Object.assign(file.connections.db, { sqlite: '.patchbay/patchbay.db' }),
  ],
  ['loosening "hide"', 'guarded', (file) => Object.assign(file.connections.db, { hide: [] })],
  ['a new "reveal"', 'guarded', (file) => Object.assign(file.connections.db, { reveal: ['password'] })],
  ['loosening who sees documents', 'guarded', (file) => Object.assign(file.connections.docs, { allow: {} })],
  ['borrowing a connection', 'shop', step({ http: { connection: 'api', path: '/echo' } })],
  ['borrowing it in a block', 'shop', step({ each: { in: [1], steps: [{ http: { connection: 'api', path: '/' } }] } })],
  [
    'borrowing it in a completion',
    'shop',
    set({
      prompts: {
        p: { result: 'x', arguments: { a: { complete: { steps: [{ http: { connection: 'api', path: '/' } }] } } } },
      },
    }),
  ],
  ["widening such a tool's input", 'shop', (file) => delete file.tools.orders.input],
  ["dropping such a tool's rule", 'shop', (file) => delete file.tools.refund.allow],
  ['retitling such a tool', 'shop', (file) => Object.assign(file.tools.refund, { title: 'other' })],
  ['pushing it out of its name', 'shop', (file) => Object.assign(file.tools, { close_account: { result: 1 } })],
  ["dropping the server's rule", 'shop', (file) => delete file.allow],
  ['making a server public', 'misc', set({ access: 'public' })],
  ['attaching a file', 'shop', sql("/**/ATTACH '.patchbay/patchbay.db' as own")],
  ['writing a file', 'shop', sql("vacuum into 'copy.db'")],
  ['a folder', 'new', set({ resources: { files: { folder: '.patchbay' } } })],
  ['allowPrivate', 'new', step({ http: { url: '${{ args.url }}', allowPrivate: true } })],
  ['an address written out', 'new', step({ http: { url: 'http://other.invalid/${{ args.path }}' } })],
  ['calling a restricted tool', 'new', step({ call: { tool: 'hr/pay' } })],
  ['calling it by its title', 'new', step({ call: { tool: 'hr/salaries' } })],
  ['calling into a restricted server', 'new', step({ call: { tool: 'shop/orders' } })],
  ['calling a restricted neighbour', 'shop', step({ call: { tool: 'shop/refund' } })],
  ['calling a tool that is not known yet', 'new', step({ call: { tool: 'hosted/anything' } })],
  ['calling a private tool from a public server', 'lobby', step({ call: { tool: 'misc/time' } })],
  ['including restricted tools', 'new', set({ include: ['hr/*'] })],
];

const ALLOWED = [
  ['a tool of code', 'new', step({ code: 'return 1' })],
  ['a listed host', 'new', step({ http: { url: 'https://a.listed.invalid/x' } })],
  ['a host from an expression', 'new', step({ http: { url: '${{ args.url }}' } })],
  ['a plain connection', 'new', connection({ http: 'https://a.listed.invalid' })],
  ['a shared connection', 'shop', sql('delete from carts')],
  ['a description', 'shop', (file) => Object.assign(file.tools.refund, { description: 'Pays back.' })],
  ['calling an open tool', 'new', step({ call: { tool: 'hr/holidays' } })],
  ['calling an open neighbour', 'shop', step({ call: { tool: 'shop/orders' } })],
  ['including an open server', 'new', set({ include: ['misc/*'] })],
  ['adding a rule', 'lobby', set({ allow: { groups: ['team'] } })],
];

function changed(id, change) {
  const file = parse(FILES[`servers/${id}.yaml`] ?? 'name: New');
  change(file);
  return stringify(file);
}

async function setUp() {
  const served = await serveWorkspace(FILES);
  return { ...served, editor: await signedIn(served, 'ed@example.com', { role: 'editor', groups: ['shop', 'hr'] }) };
}

test('an editor can neither save nor try a text that reaches beyond editors', async () => {
  const { editor, runtime } = await setUp();
  const before = await runtime.workspace.servers();
  const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'none' } });
  for (const [what, id, change] of REFUSED) {
    const source = changed(id, change);
    const saved = await editor.send('PUT', `/api/servers/${id}`, source);
    const tried = await editor.send('POST', `/api/editor/files/${id}/debug`, { source, request });
    const refusal = expect.stringContaining('Only an admin can');
    expect([saved.body.error?.message, tried.body.error?.message], what).toEqual([refusal, refusal]);
  }
  expect(await runtime.workspace.servers()).toEqual(before);
});

test('an editor can make the changes that reach nothing new', async () => {
  const { editor } = await setUp();
  for (const [what, id, change] of ALLOWED) {
    const { status, body } = await editor.send('PUT', `/api/servers/${id}`, changed(id, change));
    expect([status, body.error], what).toEqual([200, undefined]);
  }
  expect((await editor.send('DELETE', '/api/servers/new')).status).toBe(204);
});

test('an editor cannot get round it by a connection test, a copy, a removal or an import', async () => {
  const { editor } = await setUp();
  const settings = { ...parse(SHOP).connections.api, http: 'https://a.listed.invalid' };
  const attempts = [
    ['POST', '/api/editor/files/shop/test-connection', { name: 'api', settings }],
    ['POST', '/api/servers', { id: 'copy', name: 'Copy', from: { copyOf: 'shop' } }],
    ['PATCH', '/api/servers/hosted', { disabled: false }],
    ['DELETE', '/api/servers/shop'],
    ['POST', '/api/imports/preview', { from: { kind: 'database', id: 'own', source: '.patchbay/patchbay.db' } }],
    ['PUT', '/api/editor/variables/API_KEY', { value: 'x' }],
  ];
  for (const attempt of attempts) expect((await editor.send(...attempt)).status, attempt[1]).toBe(403);
  const unchanged = { name: 'db', settings: parse(SHOP).connections.db };
  expect((await editor.send('POST', '/api/editor/files/shop/test-connection', unchanged)).body.error.message).toContain(
    'shop.db',
  );
});

test('a draft does not let an editor run a tool that its rule keeps from them', async () => {
  const { editor } = await setUp();
  const request = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'refund' } });
  const { body } = await editor.send('POST', '/api/editor/files/shop/debug', { source: SHOP, request });
  expect(body).toMatchObject({ error: { code: 'unknown_tool' }, steps: [] });
});
