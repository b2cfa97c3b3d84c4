import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { startUpstream } from '../support/upstream.ts';
import { openEditor } from './open-editor.ts';

const FILE = 'servers/shop.yaml';
const TOKEN = 'token-typed-in-the-browser';
const shop = (url = 'http://127.0.0.1:1') => `connections:
  api:
    http: ${url}
tools:
  find:
    input:
      type: object
      properties:
        city: { type: string }
    steps:
      - http:
          connection: api
          path: /weather
          query:
            zip: '10001'
            id: 9007199254740993
            city: \${{ args.city }}
      - each:
          in: [1, 2]
          steps:
            - set: \${{ item * 2 }}
  twice:
    steps:
      - call:
          tool: shop/find
          args:
            city: Oslo
    result: \${{ [1] }}
`;
const STEP = ['tools', 'find', 'steps', 0];

it('publishes what the fields show: no line break, no erased value, no changed type or digit', async () => {
  const { page, card, field, save, read } = await openEditor({ [FILE]: shop() }, '/servers/shop');
  await card(...STEP).click();
  await field('Path').click();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Shift+Enter');
  await page.keyboard.insertText('/now\n');
  const modes = page
    .getByRole('radiogroup', { name: 'How to write Query' })
    .or(page.getByRole('group', { name: 'How to write Query' }));
  await modes.getByRole('radio', { name: 'Text' }).click();
  await page.getByText('Until you enter something here').waitFor();
  await modes.getByRole('radio', { name: 'YAML' }).click();
  expect(await field('Query').innerText()).toContain('id: 9007199254740993');
  await modes.getByRole('radio', { name: 'Fields' }).click();
  await field('Query zip').clear();
  await field('Query zip').pressSequentially('10002', { delay: 60 });
  await page.keyboard.press('Enter');
  await field('Query id').press('End');
  await page.keyboard.press('Backspace');
  await page.keyboard.type('5');
  await card('tools', 'twice', 'result').click();
  await field('Result').press('Enter');
  await save();
  expect(read(FILE).replace('"10002"', "'10002'")).toBe(
    shop().replace('/weather', '/weather/now').replace('10001', '10002').replace('993', '995'),
  );
});

it('follows the rename of an input field, a loop item and a tool, in the file and in Debug', async () => {
  const api = await startUpstream(() => ({}));
  const desk =
    'include: [shop/find]\ntools:\n  oslo:\n    steps:\n      - call: { tool: shop/find, args: { city: Oslo } }\n';
  const files = { [FILE]: shop(api.url), 'servers/desk.yaml': desk };
  const { page, card, field, button, debug, dialog, read } = await openEditor(files, '/servers/shop');
  await card('tools', 'find').click();
  await button('Debug').click();
  await field('city', debug).fill('Bergen');
  await field('Field name').fill('town');
  await field('town', debug).waitFor();
  await field('Name').fill('look_up');
  await button('Run').click();
  await debug.getByText('Succeeded').waitFor();
  expect(api.requests.map(({ url }) => new URL(url, api.url).searchParams.get('city'))).toEqual(['Bergen']);
  await button('Debug').click();
  await card('tools', 'look_up', 'steps', 1).click();
  await field('Item name').fill('n');
  await button('Save').click();
  await dialog.getByLabel('Also publish the new name in desk').waitFor();
  await button('Publish').click();
  await page.getByText('Version 2 is live.').waitFor();
  expect(read(FILE)).toBe(
    shop(api.url)
      .replace(/city(?=: \{| \}|: Oslo)/g, 'town')
      .replaceAll('find', 'look_up')
      .replace('[1, 2]\n', '[1, 2]\n          as: n\n')
      .replace('item *', 'n *'),
  );
  expect(read('servers/desk.yaml')).toBe(desk.replaceAll('find', 'look_up').replace('city', 'town'));
});

it('publishes nothing while a field holds invalid JSON, and keeps that text', async () => {
  const { page, card, field, button, dialog, save, read } = await openEditor({ [FILE]: shop() }, '/servers/shop');
  await card('tools', 'find').click();
  await page.getByRole('radio', { name: 'JSON' }).click();
  await field('Input').fill('{ "type": "object", "title": "Kept"');
  await card().click();
  await button('Save').click();
  await dialog.getByText('“Input” is not in the draft yet').waitFor();
  await dialog.getByText(/costs a model/).waitFor();
  expect(await button('Publish').isDisabled()).toBe(true);
  await button('Show').click();
  await field('Input').press('End');
  await page.keyboard.type('}');
  await save();
  expect(parse(read(FILE)).tools.find.input).toEqual({ type: 'object', title: 'Kept' });
});

it('keeps a token that Tab leads to and Escape leaves, in a new connection', async () => {
  const { page, card, field, button, dialog, save, read } = await openEditor({ [FILE]: shop() }, '/servers/shop');
  await card(...STEP).click();
  await button('New connection').click();
  await field('Address', dialog).fill('http://127.0.0.1:2');
  await button('Add to Headers', dialog).click();
  await page.keyboard.type('X-Api-Key');
  await page.keyboard.press('Tab');
  await page.keyboard.type('key-after-tab');
  await dialog.getByLabel('Bearer token').fill(TOKEN);
  await page.keyboard.press('Escape');
  await save();
  expect(parse(read(FILE)).connections.api_2).toEqual({
    http: 'http://127.0.0.1:2',
    headers: { 'X-Api-Key': '${{ env.SHOP_API_2_X_API_KEY }}' },
    auth: { bearer: '${{ env.SHOP_API_2_BEARER }}' },
  });
  expect(read('.env').trim().split('\n').sort()).toEqual([
    `SHOP_API_2_BEARER=${TOKEN}`,
    'SHOP_API_2_X_API_KEY=key-after-tab',
  ]);
});

it("moves a token in a step's header to .env, and refuses it when Undo brings it back", async () => {
  const api = await startUpstream(() => ({}));
  const { page, card, field, button, dialog, call, read } = await openEditor(
    { [FILE]: shop(api.url) },
    '/servers/shop',
  );
  await card(...STEP).click();
  await button('More settings').click();
  await page.getByRole('menuitem', { name: 'Headers' }).click();
  await button('Add to Headers').click();
  await page.keyboard.type('Authorization');
  await page.keyboard.press('Tab');
  await page.keyboard.type(`Bearer ${TOKEN}`);
  await button('Save').click();
  await dialog.getByText('cannot be published').waitFor();
  await button('Move to .env', dialog).click();
  await button('Publish').click();
  await dialog.waitFor({ state: 'detached' });
  await call('shop/find', { city: 'Oslo' });
  expect(api.requests[0].headers.authorization).toBe(`Bearer ${TOKEN}`);

  await button('Undo').click();
  expect(await field('Headers Authorization').innerText()).toContain(TOKEN);
  await button('Save').click();
  await dialog.getByText('cannot be published').waitFor();
  expect(await button('Publish').isDisabled()).toBe(true);
  expect(read(FILE)).not.toContain(TOKEN);
});

it('warns on Save of an argument that is read but not declared', async () => {
  const { card, field, button, dialog } = await openEditor({ [FILE]: shop() }, '/servers/shop');
  await card(...STEP).click();
  await field('Path').fill('/${{ args.ctiy }}');
  await button('Save').click();
  await dialog.getByText(/Did you mean "city"/).waitFor();
  expect(await dialog.getByText('No problems found').count()).toBe(0);
});
