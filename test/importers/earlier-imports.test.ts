import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkWorkspace } from '../../src/authoring/review/check-workspace.ts';
import { snapshotOf } from '../../src/authoring/review/scratch-runtime.ts';
import { FolderWorkspace } from '../../src/runtime/workspace/folder-workspace.ts';
import { json, upstream } from '../http/upstream.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { document, INTEGER, imported, object, post, STRING } from './served-api.ts';

const EARLIER = readFileSync(new URL('imported-by-0.2.0.yaml', import.meta.url), 'utf8');

async function warningsOn(source) {
  const snapshot = await snapshotOf(
    new FolderWorkspace(makeWorkspace({ 'servers/shop.yaml': source }), { SHOP_URL: 'https://shop.test' }),
  );
  return (await checkWorkspace(snapshot, new Map())).problems.map(({ message, remedy }) => `${message} ${remedy}`);
}

test('tools that 0.2.0 imported take the same arguments and give the same results', async () => {
  const api = await upstream((_, response) => json(response, [1], 200, { link: '</orders?page=2>; rel="next"' }));
  const { call } = await openWorkspace({ 'servers/shop.yaml': EARLIER.replace('https://shop.test', api.url) });
  expect((await call('shop/listOrders', { state: 'open' })).data).toEqual([1]);
  await call('shop/addOrder', { body: { name: 'a' } });
  expect(api.requests).toMatchObject([{ url: '/orders?state=open' }, { text: '{"name":"a"}' }]);
});

test('check names each of them that has a fault, and the way to renew it', async () => {
  expect(await warningsOn(EARLIER)).toEqual([
    expect.stringMatching(/dropped.*in "listOrders", "purgeOrders", "addOrder", "getLogo", "setLogo"\..*--force/),
    expect.stringMatching(/more pages.*in "listOrders"\..*explain: true/),
    expect.stringMatching(/inside one argument.*in "addOrder"\./),
    expect.stringMatching(/plain text.*in "setLogo"\./),
  ]);
});

test('a new import has none', async () => {
  const paths = post('application/json', object({ name: STRING }));
  Object.assign(paths['/a'], { get: { parameters: [{ name: 'page', in: 'query', schema: INTEGER }] }, head: {} });
  expect(await warningsOn((await imported(document(paths))).servers[0].source)).toEqual([]);
});
