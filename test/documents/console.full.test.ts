import { expect, test, vi } from 'vitest';
import { button } from '../console/people.ts';
import { expectAccessible, openConsole, openPage } from '../support/browser.ts';
import { startModel } from '../support/model.ts';
import { serveWorkspace } from '../support/serve.ts';
import { at, pdf } from './files.ts';
import { openFolder } from './open-folder.ts';

vi.setConfig({ testTimeout: 90_000 });

test('a folder is imported, its skipped files are shown, and the chat cites its passages', async () => {
  const model = await startModel([
    { calls: [['docs__search_documents', { query: 'hotel' }]] },
    { text: 'Up to $150.' },
  ]);
  const travel = pdf([at(50, 300, 'Book early.'), at(50, 300, 'A hotel may cost $150 a night.')]);
  const served = await serveWorkspace(
    { 'handbook/travel.pdf': travel, 'handbook/scan.pdf': pdf(['']) },
    { env: model.env },
  );
  const page = await openConsole(served);
  await button(page, 'Import').click();
  await page.getByRole('radio', { name: /^Documents/ }).click();
  await page.getByRole('textbox', { name: 'Folder' }).fill('./handbook');
  await button(page, 'Preview').click();
  await button(page, 'Import 1 server').click();
  await button(page, '1 document · 1 skipped').click();
  await page.getByRole('row', { name: /scan.pdf.*probably scanned/ }).waitFor();
  await expectAccessible(page);

  await page.goto('/chat');
  await button(page, 'Send').waitFor();
  await page.getByRole('textbox', { name: 'Message' }).fill('What may a hotel cost?');
  await page.keyboard.press('Enter');
  await button(page, 'travel · page 2').waitFor();
  await button(page, 'travel · page 2').click();
  expect(await page.getByRole('dialog').innerText()).toMatch(/travel.pdf · page 2.*A hotel may cost/s);

  const chinese = await openConsole(served, '/', { locale: 'zh-CN' });
  await button(chinese, '1 个文档 · 1 个已跳过').click();
  await chinese.getByRole('row', { name: /scan.pdf.*扫描件/ }).waitFor();
});

test("Chromium's PDF, with justified columns and running lines, gives its text whole and on the right page", async () => {
  const text = 'Unquestionably, international representatives negotiate extraordinary arrangements. '.repeat(9).trim();
  const page = await openPage();
  await page.setContent(`<h1>Report</h1><p style="columns: 4; text-align: justify">${text}</p>
    <h2 style="break-before: page">Codes</h2>
    <table cellpadding=8><tr><th>Code<th>Meaning<tr><td>ERR-4012<td>Card refused</table>`);
  const margin = { top: '2cm', bottom: '2cm' };
  const { search } = await openFolder({ 'report.pdf': await page.pdf({ displayHeaderFooter: true, margin }) });
  const { passages } = (await search({ query: 'negotiations' })).data;
  expect(passages).toMatchObject([{ title: 'Report', page: 1 }]);
  // With some fonts a column ends where a sentence does, and nothing in a PDF says that the paragraph goes on.
  expect(passages[0].text.replaceAll('.\n\n', '. ')).toBe(text);
  expect((await search({ query: 'ERR-4012' })).data.passages).toMatchObject([
    { heading: 'Codes', page: 2, text: '| Code | Meaning |\n|-|-|\n| ERR-4012 | Card refused |' },
  ]);
});
