import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { openConsole } from '../support/browser.ts';
import { runCli, startServe } from '../support/serve.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { editorOn, openEditor } from './open-editor.ts';

const FILE = 'servers/shop.yaml';
const SHOP = `name: Shop
connections:
  api:
    http: http://127.0.0.1:1
tools:
  ping:
    steps:
      - set: one
      - set: two
      - set: { a: 1, b: 2, c: 3 }
`;

it('removes one step, and one row, for a double click', async () => {
  const { card, button, save, read } = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await card('tools', 'ping', 'steps', 2).click();
  await button('Remove a').dblclick({ delay: 100 });
  await card('tools', 'ping', 'steps', 0).click();
  await button('Delete').dblclick({ delay: 100 });
  await save();
  expect(parse(read(FILE)).tools.ping.steps).toEqual([{ set: 'two' }, { set: { b: 2, c: 3 } }]);
});

it('merges what a second tab saved, and brings back a file that was deleted', async () => {
  const first = await openEditor({ [FILE]: SHOP }, '/servers/shop');
  await first.field('Name').fill('Store');
  const second = editorOn(await first.page.context().newPage());
  await second.page.goto('/servers/shop');
  await second.card('tools', 'ping', 'steps', 0).click();
  await second.field('Value').fill('first');
  await second.save();
  await second.page.close();
  await first.button('Review').click();
  await first.button('Merge into my draft').click();
  rmSync(join(first.dir, FILE));
  await first.page.getByText('This file has been deleted').waitFor();
  await first.save();
  expect(first.read(FILE)).toBe(SHOP.replace('Shop', 'Store').replace('one', 'first'));
});

it('keeps the draft and a typed token while Patchbay is away, and publishes them when it is back', async () => {
  const dir = makeWorkspace({ [FILE]: SHOP });
  const [key] = /pb_\S+/.exec((await runCli(['keys', 'create', 'admin', '--admin', '--dir', dir])).stdout);
  const served = await startServe(dir);
  const { page, field, button, dialog, save } = editorOn(await openConsole({ url: served.url, key }, '/servers/shop'));
  await page.getByText('Version 1 is live').waitFor();
  await served.stop('SIGKILL');
  await page.getByText('Version 1 is live').waitFor({ state: 'detached' });
  await field('Name').fill('Store');
  await button('Connection api').click();
  await page.getByLabel('Bearer token').fill('typed-while-away');
  await button('Save').click();
  await dialog.getByText('“Bearer token” is not in the draft yet').waitFor();
  await button('Cancel').click();
  await startServe(dir, { port: served.port });
  await page.getByLabel('Bearer token').press('Enter');
  await save();
  expect(parse(readFileSync(join(dir, FILE), 'utf8'))).toMatchObject({
    name: 'Store',
    connections: { api: { auth: { bearer: '${{ env.SHOP_API_BEARER }}' } } },
  });
  expect(readFileSync(join(dir, '.env'), 'utf8')).toContain('SHOP_API_BEARER=typed-while-away');
}, 60_000);
