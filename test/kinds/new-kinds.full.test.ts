import { expect, test } from 'vitest';
import { openEditor } from '../editor/open-editor.ts';
import { addKinds, OFFICE } from './new-kinds.ts';

const SHOUT = ['tools', 'greet', 'steps', 0, 'given', 'steps', 0];

function open(options) {
  addKinds();
  return openEditor({ 'servers/office.yaml': OFFICE }, '/servers/office', options);
}

test('the canvas draws, labels and renames through kinds that the console was built without', async () => {
  const { page, card, field, save, read } = await open();
  const fax = card('tools', 'send', 'steps', 0);
  expect(await fax.innerText()).toContain('fax');
  expect(await fax.locator('.lucide-box').count()).toBe(1);
  expect(await card(...SHOUT).innerText()).toContain('it is ${{ answer }}');
  expect(
    await card(...SHOUT)
      .locator('.text-danger > .lucide-mail')
      .count(),
  ).toBe(1);
  await card(...SHOUT).click();
  await page.getByRole('region', { name: 'Shout it' }).getByText('What to shout.').waitFor();

  await card(...SHOUT.slice(0, 4)).click();
  await field('Called').fill('number');
  await save();
  expect(read('servers/office.yaml')).toBe(OFFICE.replaceAll('answer', 'number'));
});

test("a kind's Chinese comes with it", async () => {
  const { page } = await open({ locale: 'zh-CN' });
  await page.locator(`[data-card='${JSON.stringify(SHOUT)}']`).click();
  const form = page.getByRole('region', { name: '大声说' });
  await form.getByText('要大声说的话。').waitFor();
  expect(await form.innerText()).toMatch(/把文本转为大写。.*内容/s);
});
