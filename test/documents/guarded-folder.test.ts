import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, serveWorkspace } from '../support/serve.ts';
import { writeFiles } from '../support/workspace.ts';

const GUARDED = `connections:
  docs: { documents: ./company/handbook, allow: { "hr/**": { groups: [hr] } } }
resources:
  all: { folder: ./company, clientCache: { for: 1m, shared: true } }`;
const PAY = 'docs://all/handbook/hr/pay.md';

async function setUp() {
  const served = await serveWorkspace({
    'company/handbook/hr/pay.md': 'Bonus scheme',
    'company/handbook/leave.md': 'Leave',
    'company/hr/menu.md': 'Soup',
    'servers/docs.yaml': GUARDED,
    'servers/other.yaml': 'resources: { hr: { folder: ./linked } }',
  });
  symlinkSync(join(served.dir, 'company/handbook/hr'), join(served.dir, 'linked'));
  symlinkSync(join(served.dir, 'company/handbook/hr/pay.md'), join(served.dir, 'company/shortcut.md'));
  const clientOf = async (id, ...groups) => {
    const key = await served.runtime.access.keys.create([id, ...groups].join('-'), { groups });
    return connect(`${served.url}/s/${id}/mcp`, { key, era: 'modern' });
  };
  return { ...served, clientOf };
}

const namesIn = async (client) => (await client.listResources()).resources.map(({ name }) => name);
const completed = async (client) => {
  const ref = { type: 'ref/resource', uri: 'docs://all/{+path}' };
  return (await client.complete({ ref, argument: { name: 'path', value: 'handbook/' } })).completion.values;
};

test("a documents connection's rules hold in a folder resource around it", async () => {
  const { clientOf, runtime } = await setUp();
  const [staff, hr] = [await clientOf('docs'), await clientOf('docs', 'hr')];
  expect(await namesIn(staff)).toEqual(['handbook/leave.md', 'hr/menu.md']);
  expect(await completed(staff)).toEqual(['handbook/leave.md']);
  for (const uri of [PAY, 'docs://all/shortcut.md', 'docs://all/handbook//%68r/pay.md'])
    await expect(staff.readResource({ uri })).rejects.toThrow('There is no resource');

  expect(await completed(hr)).toEqual(['handbook/hr/pay.md', 'handbook/leave.md']);
  expect(await hr.readResource({ uri: PAY })).toMatchObject({
    contents: [{ text: 'Bonus scheme' }],
    cacheScope: 'private',
  });
  const { runs } = await runtime.store.runs.list({ tool: 'resources/all', status: 'ok' }, {});
  expect(runs).toMatchObject([{ personal: true }]);
});

test("and in another server's, through a link", async () => {
  const { clientOf } = await setUp();
  const staff = await clientOf('other');
  expect(await namesIn(staff)).toEqual([]);
  await expect(staff.readResource({ uri: 'docs://hr/pay.md' })).rejects.toThrow('There is no resource');
  expect(await namesIn(await clientOf('other', 'hr'))).toEqual(['pay.md']);
});

test('and while the server that has the rules is disabled', async () => {
  const { clientOf, dir, runtime } = await setUp();
  writeFiles(dir, { 'servers/docs.yaml': `disabled: true\n${GUARDED}` });
  await runtime.refresh();
  expect(await namesIn(await clientOf('other'))).toEqual([]);
  expect(await namesIn(await clientOf('other', 'hr'))).toEqual(['pay.md']);
});
