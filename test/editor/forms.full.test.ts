import { createServer } from 'node:http';
import { expect, it } from 'vitest';
import { parse } from 'yaml';
import { allForms } from '../../src/serve/api/editor/form-routes.ts';
import { stepKinds } from '../../src/workflow/steps/kinds.ts';
import { expectAccessible } from '../support/browser.ts';
import { listenForTest } from '../support/loopback.ts';
import { openEditor } from './open-editor.ts';

const FILE = 'servers/shop.yaml';

it('sends a secret typed into a connection to .env, uses it, and never shows it again', async () => {
  const TOKEN = 'token-typed-in-the-browser';
  const seen = [];
  const api = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.end(request.headers.authorization);
  });
  const apiUrl = await listenForTest(api);
  const source = `connections:\n  api:\n    http: ${apiUrl}\ntools:\n  echo:\n    steps:\n      - http: { connection: api, path: / }\n`;
  const { page, button, debug, save, read } = await openEditor(
    { [FILE]: source, '.env': 'SHOP_API_BEARER=taken\n' },
    '/servers/shop',
  );
  const replies = [];
  page.on('response', (response) => replies.push(response.text().catch(() => '')));
  await button('Connection api').click();
  await page.getByLabel('Bearer token').fill(TOKEN);
  await button('Test the connection').click();
  await expect.poll(() => seen).toContain(`Bearer ${TOKEN}`);
  await button('Debug').click();
  await button('Run').click();
  await debug.getByText('[secret').first().waitFor();
  await save();
  expect(read('.env')).toBe(`SHOP_API_BEARER=taken\nSHOP_API_BEARER_2=${TOKEN}\n`);
  expect(parse(read(FILE)).connections.api.auth).toEqual({ bearer: '${{ env.SHOP_API_BEARER_2 }}' });
  expect([await page.content(), ...(await Promise.all(replies))].join()).not.toContain(TOKEN);
});

it('knows a secret under any header name by its shape', async () => {
  const source = 'connections:\n  api:\n    http: http://127.0.0.1:1\ntools:\n  ping:\n    result: pong\n';
  const { page, button, field, save, read } = await openEditor({ [FILE]: source }, '/servers/shop');
  await button('Connection api').click();
  for (const [name, value] of [
    ['X-Shop', 'f3a9c1d27b6e4805a1c9'],
    ['X-Version', '2024-06-01'],
  ]) {
    await button('Add to Headers').click();
    await page.keyboard.type(name);
    await page.keyboard.press('Tab');
    await field(`Headers ${name}`).fill(value);
    await field(`Headers ${name}`).blur();
    await page.getByText('Replace', { exact: true }).waitFor();
  }
  await save();
  expect(read('.env')).toBe('SHOP_API_X_SHOP=f3a9c1d27b6e4805a1c9\n');
  expect(parse(read(FILE)).connections.api.headers).toEqual({
    'X-Shop': '${{ env.SHOP_API_X_SHOP }}',
    'X-Version': '2024-06-01',
  });
});

it('edits an input schema as a table or as JSON, and keeps what the table does not show', async () => {
  const source =
    'tools:\n  all:\n    input:\n      type: object\n      properties:\n        text: { type: string, minLength: 2 } # kept\n    result: ok\n';
  const { page, card, button, field, save, read } = await openEditor({ [FILE]: source }, '/servers/shop');
  await card('tools', 'all').click();
  await field('Field description').fill('Words, any');
  for (const [index, type] of ['number', 'boolean', 'array', 'object'].entries()) {
    await button('Add a field').click();
    const row = page.getByRole('group', { name: `Field ${index + 2}` });
    await field('Field name', row).fill(`a_${type}`);
    await row.getByRole('combobox', { name: 'Field type' }).click();
    await page.getByRole('option', { name: type }).click();
    if (index > 0) await row.getByLabel('Required').uncheck();
  }
  await page.getByRole('radio', { name: 'JSON' }).click();
  const schema = JSON.parse(await field('Input').innerText());
  await field('Input').fill('{ "type": ');
  await field('Input').fill(JSON.stringify({ ...schema, additionalProperties: false }));
  await save();
  expect(read(FILE)).toContain('text: { type: string, minLength: 2, description: "Words, any" } # kept\n');
  expect(parse(read(FILE)).tools.all.input).toEqual({
    type: 'object',
    properties: {
      text: { type: 'string', minLength: 2, description: 'Words, any' },
      a_number: { type: 'number' },
      a_boolean: { type: 'boolean' },
      a_array: { type: 'array', items: { type: 'string' } },
      a_object: { type: 'object' },
    },
    required: ['a_number'],
    additionalProperties: false,
  });
});

it('has a form for every kind of step, and looking at one changes nothing', async () => {
  const steps = stepKinds.map(({ example }) => parse(example));
  const source = JSON.stringify({ tools: { all: { steps } } }, null, 2);
  const { page, card, button } = await openEditor({ [FILE]: source }, '/servers/shop', { colorScheme: 'dark' });
  await page.getByRole('tab', { name: 'Settings' }).click();
  await card('tools', 'all').click();
  const unseen = new Set(allForms().steps.map(({ summary }) => summary.replaceAll('`', '')));
  const form = page.getByRole('tabpanel');
  while (!(await form.getByRole('heading', { name: 'Result' }).isVisible())) {
    await page.keyboard.press('ArrowDown');
    const summary = await form.locator('header p').innerText();
    unseen.delete(summary);
  }
  expect([...unseen]).toEqual([]);
  expect(await button('Undo').isDisabled()).toBe(true);
  await expectAccessible(page);
});
