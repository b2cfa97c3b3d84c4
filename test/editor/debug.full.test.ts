import { expect, it } from 'vitest';
import { plain, serviceFile } from '../services/hosting.ts';
import { choose, expectAccessible } from '../support/browser.ts';
import { openEditor } from './open-editor.ts';

const FILE = 'servers/shop.yaml';

it('loads a recorded failure with "Debug this", and runs the corrected draft on the same request', async () => {
  const source = `tools:
  shout:
    input: { type: object, properties: { words: { type: array, items: { type: string } } } }
    steps:
      - each:
          in: \${{ args.words }}
          steps:
            - id: loud
              code: return item.toUppercase()
      - id: big
        set: \${{ '<img src=x onerror=alert(1)>'.repeat(180000) }}
    result: done
`;
  const { page, call, card, field, button, debug } = await openEditor({ [FILE]: source }, '/');
  await call('shop/shout', { words: ['a', 'b'] });
  await page.goto('/runs');
  await page.getByRole('link', { name: /shout/ }).first().click();
  const failed = card('tools', 'shout', 'steps', 0, 'each', 'steps', 0);
  await expect.poll(() => failed.getAttribute('data-status')).toBe('error');
  await page.getByRole('link', { name: 'Debug this' }).click();
  await debug.getByRole('alert').getByText('not a function').waitFor();
  await expectAccessible(page);
  await field('Code').fill('return item.toUpperCase()');
  await button('Run').click();
  await debug.getByText('Succeeded').waitFor();
  await debug.getByRole('spinbutton', { name: 'Item' }).fill('2');
  await debug.getByRole('figure', { name: 'Output' }).getByText('B', { exact: true }).waitFor();
  await page.locator('#canvas').press('ArrowDown');
  await debug.getByRole('figure', { name: 'Output' }).getByText('<img src=x').waitFor();
  expect(await debug.locator('img').count()).toBe(0);
});

it('shows the tools of an include, and runs one', async () => {
  const files = {
    [FILE]: 'tools:\n  ping:\n    description: Answers.\n    result: pong\n  other:\n    result: no\n',
    'servers/desk.yaml': 'include: [shop/p*]\n',
  };
  const { page, card, button, debug } = await openEditor(files, '/servers/desk');
  await card('include').click();
  await page.getByText('Tools served now (1)').waitFor();
  await button('Debug').click();
  await choose(page, 'Tool to run', 'ping');
  await button('Run').click();
  await debug.getByText('pong').waitFor();
});

it("edits a hosted service, and runs one of its tools with the draft's settings", async () => {
  const { page, card, button, field, debug } = await openEditor({ [FILE]: serviceFile(plain()) }, '/servers/shop');
  await card('service').click();
  await page.getByRole('listitem').filter({ hasText: 'argv' }).waitFor();
  await button('Add to Arguments').click();
  await field('Arguments 3').fill('only in the draft');
  await button('Debug').click();
  await choose(page, 'Tool to run', 'argv');
  await button('Run').click();
  await debug.getByText('["only in the draft"]').waitFor();
});

it("takes the answer to a draft's question in the debug panel, or stops the run", async () => {
  const source = 'tools:\n  refund:\n    steps:\n      - ask: Refund it?\n    result: refunded\n';
  const { button, debug } = await openEditor({ [FILE]: source }, '/servers/shop');
  await button('Debug').click();
  await button('Run').click();
  await debug.getByText('Refund it?').waitFor();
  await button('Stop').click();
  await debug.getByText('Cancelled', { exact: true }).waitFor();
  await button('Run').click();
  await button('Approve').click();
  await debug.getByText('refunded').waitFor();
});
