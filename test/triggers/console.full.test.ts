import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openEditor } from '../editor/open-editor.ts';
import { choose, expectAccessible } from '../support/browser.ts';
import { post } from '../support/serve.ts';
import { endedRuns, SECRET, sign } from './support.ts';

const FILE = 'servers/shop.yaml';
const SOURCE = `tools:
  report:
    result: done
  greet:
    input: { type: object, properties: { name: { type: string } } }
    result: Hello \${{ args.name }}
`;

test('a schedule is added on the canvas, shows its next times, runs now, and is found in Executions', async () => {
  const { page, card, field, button, save, read, runtime, call } = await openEditor(
    { [FILE]: SOURCE },
    '/servers/shop',
  );
  await button('Add').first().click();
  await page.getByRole('menuitem', { name: 'Schedule' }).click();
  await card('triggers', 'schedule').waitFor();
  await field('Cron line').fill('0 25 * * *');
  await page.getByRole('status').getByText('is not a cron line').waitFor();
  await field('Cron line').fill('30 7 1 1 *');
  await field('Time zone').fill('Asia/Shanghai');
  const next = page.getByRole('list', { name: 'Next runs (Asia/Shanghai)' }).locator('time').first();
  await expect.poll(() => next.getAttribute('datetime')).toMatch(/-12-31T23:30:00/);
  expect(await next.textContent()).toMatch(/Jan 1.*07:30/);
  expect(await button('Run now').isDisabled()).toBe(true);
  await expectAccessible(page);

  await card('tools', 'report').click();
  await field('Name').fill('daily');
  await field('Name').blur();
  await save();
  expect(parse(read(FILE)).triggers).toEqual({
    schedule: { schedule: '30 7 1 1 *', timezone: 'Asia/Shanghai', tool: 'daily' },
  });
  await card('triggers', 'schedule').click();
  await button('Run now').click();
  await page.getByText('The run has started.').waitFor();
  await endedRuns(runtime, 'shop/schedule', 1);

  await call('shop/greet', { name: 'Ana' });
  await page.goto('/runs');
  await page.getByRole('link', { name: /greet/ }).waitFor();
  await choose(page, 'Trigger', 'shop/schedule');
  await page.getByRole('link', { name: /greet/ }).waitFor({ state: 'detached' });
  await page.getByRole('link', { name: /daily/ }).waitFor();
});

test("a webhook's secret goes to .env, and a past delivery is debugged on the draft", async () => {
  const source = `${SOURCE}triggers:\n  pushed:\n    webhook: true\n    tool: greet\n    args:\n      name: \${{ event.body.who }}\n`;
  const { page, card, field, button, save, read, runtime, url, debug } = await openEditor(
    { [FILE]: source },
    '/servers/shop',
  );
  await card('triggers', 'pushed').click();
  await page.getByText(`${url}/s/shop/hooks/pushed`).waitFor();
  await choose(page, 'The sender proves itself with', 'A signature (HMAC)');
  await page.getByLabel('Secret', { exact: true }).fill(SECRET);
  await field('Header').click();
  await expect.poll(() => read('.env')).toContain(SECRET);
  await save();
  expect(read(FILE)).toMatch(/secret: \$\{\{ env\.\w+ \}\}/);
  const body = '{"who":"Ana"}';
  expect((await post(`${url}/s/shop/hooks/pushed`, body, { 'X-Hub-Signature-256': sign(body) })).status).toBe(202);
  await endedRuns(runtime, 'shop/pushed', 1);

  await page.reload();
  await card('triggers', 'pushed').click();
  await page.getByRole('combobox', { name: 'Try it' }).click();
  await page.getByRole('option', { name: /The event of/ }).click();
  await expect.poll(() => field('Event').inputValue()).toContain('"who": "Ana"');
  await expectAccessible(page);
  await button('Debug', page.getByRole('region', { name: 'Webhook' })).click();
  await button('Run', debug).click();
  await debug.getByText('Hello Ana').first().waitFor();
  expect(await card('triggers', 'pushed').getAttribute('data-status')).toBe('ok');
  expect(await card().getAttribute('data-status')).toBeNull();
});

test("a trigger's run lights that trigger, in its record and in the editor", async () => {
  const source =
    'tools:\n  report: { steps: [set: done] }\ntriggers:\n  yearly: { schedule: 0 0 1 1 *, tool: report }\n';
  const { page, card, button, runtime } = await openEditor({ [FILE]: source }, '/servers/shop');
  await card('triggers', 'yearly').click();
  await button('Run now').click();
  await endedRuns(runtime, 'shop/yearly', 1);
  await page.goto('/runs');
  await page.getByRole('link', { name: /report/ }).click();
  const lit = () =>
    page.locator('[data-card][data-status]').evaluateAll((cards) => cards.map(({ dataset }) => dataset.card));
  await expect.poll(lit, { timeout: 15_000 }).toContain('["triggers","yearly"]');
  expect(await lit()).not.toContain('[]');
  await page.getByRole('link', { name: 'Debug this' }).click();
  await button('Add').first().waitFor();
  await expect.poll(lit, { timeout: 15_000 }).toContain('["triggers","yearly"]');
  expect(await lit()).not.toContain('[]');
});
