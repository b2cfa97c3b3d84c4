import { expect, it } from 'vitest';
import { expectAccessible } from '../support/browser.ts';
import { openEditor } from './open-editor.ts';

const SHOP = `# Kept by hand.
name: Shop # the name

tools:
  total:
    steps:
      # Comes first.
      - id: one
        set: 'one'
      - id: two
        set: 2
      - id: loop
        each:
          in: [a, b]
          steps:
            - id: inner
              set: \${{ item }}

  ping:
    result: pong
`;
const step = (...rest) => ['tools', 'total', 'steps', ...rest];

async function drag(page, card, x, y) {
  await card.hover();
  const from = await card.boundingBox();
  await page.mouse.down();
  await page.mouse.move(from.x + from.width / 2 + 6, from.y + from.height / 2);
  await page.mouse.move(x, y, { steps: 8 });
  await page.mouse.up();
}

it('drags a step into a block with its comment, and a tool past another', async () => {
  const { page, card, save, read } = await openEditor({ 'servers/shop.yaml': SHOP }, '/servers/shop');
  await card(...step(0)).hover();
  const inner = await card(...step(2, 'each', 'steps', 0)).boundingBox();
  await drag(page, card(...step(0)), inner.x + inner.width / 2 + 20, inner.y + inner.height + 10);
  const ping = await card('tools', 'ping').boundingBox();
  await drag(page, card('tools', 'total'), ping.x + ping.width, ping.y);
  await save();
  expect(read('servers/shop.yaml')).toBe(`# Kept by hand.
name: Shop # the name

tools:
  ping:
    result: pong

  total:
    steps:
      - id: two
        set: 2
      - id: loop
        each:
          in: [a, b]
          steps:
            - id: inner
              set: \${{ item }}
            # Comes first.
            - id: one
              set: 'one'
`);
});

it('adds, moves, duplicates and deletes from the keyboard, and undoes and redoes it all', async () => {
  const { page, card, dialog, save, read } = await openEditor({ 'servers/shop.yaml': SHOP }, '/servers/shop');
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await card('tools', 'total').click();
  await press('ArrowDown', 'ArrowDown', 'Alt+ArrowUp', 'Control+d', 'ArrowUp', 'Delete', 'a');
  await dialog.getByRole('combobox').fill('wait');
  await expectAccessible(page);
  await press('Enter');
  await page.locator('#canvas:focus').press('Enter');
  await page.locator('input:focus').waitFor();
  await press('Tab');
  await page.keyboard.type('1ms');
  await save();
  const edited = SHOP.replace('      - id: two\n        set: 2\n', '').replace(
    '      # Comes',
    '      - id: two_2\n        set: 2\n      - wait: 1ms\n      # Comes',
  );
  expect(read('servers/shop.yaml')).toBe(edited);

  const undo = page.getByRole('button', { name: 'Undo' });
  while (await undo.isEnabled()) await press('Control+z');
  await save();
  expect(read('servers/shop.yaml')).toBe(SHOP);
  const redo = page.getByRole('button', { name: 'Redo' });
  while (await redo.isEnabled()) await press('Control+Shift+z');
  await page.getByRole('tab', { name: 'YAML' }).click();
  await page.getByText('wait: 1ms').waitFor();
});

it('stays usable with 200 tools', async () => {
  const tool = (n) =>
    `  tool_${n}:\n    description: Number ${n}.\n    input:\n      type: object\n      properties:\n        a: { type: string }\n    steps:\n      - id: one\n        set: \${{ args.a }}\n      - if: \${{ args.a }}\n        fail: No.\n    result: \${{ steps.one }}\n`;
  const source = `tools:\n${Array.from({ length: 200 }, (_, n) => tool(n)).join('\n')}`;
  const { page, card, canvas, dialog, field, save, read } = await openEditor(
    { 'servers/big.yaml': source },
    '/servers/big',
  );
  await card('tools', 'tool_0').waitFor();
  await page.keyboard.press('Control+k');
  await dialog.getByRole('combobox').fill('tool_187');
  await page.keyboard.press('Enter');
  await card('tools', 'tool_187').waitFor();
  // Only what is in view is in the page.
  expect(await canvas.locator('[data-card]').count()).toBeLessThan(40);
  await field('Description').press('End');
  await field('Description').pressSequentially(' Typed here.');
  await save();
  expect(read('servers/big.yaml')).toBe(source.replace('Number 187.', 'Number 187. Typed here.'));
});
