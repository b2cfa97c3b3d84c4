import { expect, it } from 'vitest';
import { signedIn } from '../access/visitor.ts';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { writeFiles } from '../support/workspace.ts';

const FILE = 'servers/shop.yaml';
const SHOP = `discovery: search
tools:
  first:
    result: the first tool
  find:
    input: { type: object, properties: { id: {} } }
    steps:
      - if: \${{ caller.name === 'till' }}
        fail: Not for the till.
    result: \${{ caller.id }} asked for \${{ args.id }}
`;

async function serve() {
  const served = await serveWorkspace({ [FILE]: SHOP });
  const as = async (role) => {
    const visitor = await signedIn(served, `${role}@example.com`, { role });
    return async (method, path, body) => (await visitor.send(method, `/api/editor/files/shop${path}`, body)).body;
  };
  const admin = await as('admin');
  const debug = (request, more = {}, by = admin) =>
    by('POST', '/debug', {
      source: SHOP,
      request: typeof request === 'string' ? request : JSON.stringify(request),
      ...more,
    });
  async function record(request, key = served.key, address = '/s/shop/mcp') {
    await post(served.url + address, request, { ...bearer(key), Accept: 'application/json, text/event-stream' });
    return (await served.runtime.store.runs.list({})).runs[0];
  }
  const recorded = async ({ id }) => (await admin('GET', `/recorded-calls/${id}`)).call;
  return { ...served, as, debug, record, recorded };
}

it('gives a recorded call as a direct one, however it came', async () => {
  const { record, recorded, key } = await serve();
  for (const [request, address] of [
    [toolCall('call_tool', { name: 'find', arguments: { id: 7 } })],
    [toolCall('shop__call_tool', { name: 'find', arguments: { id: 7 } }), '/mcp'],
    [toolCall('find', { id: 7 })],
  ]) {
    const call = await recorded(await record(request, key, address));
    expect({ ...call, request: JSON.parse(call.request) }).toEqual({
      key: 'find',
      fields: ['id'],
      request: toolCall('find', { id: 7 }),
    });
  }
});

it('finds a recorded tool under its new name, and takes no other for it', async () => {
  const { record, recorded, dir } = await serve();
  const run = await record(toolCall('find', { id: 7 }));
  writeFiles(dir, { [FILE]: SHOP.replace('find:', 'look_up:') });
  expect((await recorded(run)).key).toBe('look_up');
  writeFiles(dir, { [FILE]: 'tools:\n  first:\n    result: the first tool\n  erase:\n    result: erased\n' });
  expect((await recorded(run)).key).toBe('find');
});

it('keeps every digit of a long number, from the record to the run', async () => {
  const { record, recorded, debug } = await serve();
  const run = await record(JSON.stringify(toolCall('find', { id: 0 })).replace('"id":0', '"id":9007199254740993'));
  const { request } = await recorded(run);
  expect(request).toContain('"id": 9007199254740993');
  expect((await debug(request)).result.content[0].text).toContain('for 9007199254740993');
});

it('runs as the caller that an admin chooses', async () => {
  const { runtime, record, debug, as } = await serve();
  const run = await record(toolCall('find', { id: 7 }), await runtime.access.keys.create('till'));
  const till = { caller: run.caller.id, run: run.id };
  const request = toolCall('find', { id: 7 });
  expect((await debug(request)).status).toBe('ok');
  expect(await debug(request, till)).toMatchObject({
    error: { message: expect.stringContaining('Not for the till.') },
    caller: { name: 'till' },
    client: { via: 'console', name: 'admin@example.com' },
  });
  expect((await debug(request, { caller: 'anonymous' })).error.code).toBe('unknown_tool');
  expect((await debug(request, till, await as('editor'))).error.code).toBe('forbidden');
  await runtime.access.keys.revoke('till');
  expect((await debug(request, till)).error.message).toContain('revoked');
});

it("never runs a request that has a record's mark in place of a value", async () => {
  const { debug, runtime } = await serve();
  for (const id of [
    '[sensitive]',
    'Bearer [secret SHOP_KEY]',
    [{ a: '[secret]' }],
    { $shortened: { limit: 'recordValue' } },
  ])
    expect((await debug(toolCall('find', { id }))).error.message).toMatch(/in place of the real value at id/);
  expect((await runtime.store.runs.list({})).runs).toEqual([]);
});
