import { expect, it } from 'vitest';
import { plain, serviceFile } from '../services/hosting.ts';
import { choose, expectAccessible } from '../support/browser.ts';
import { bearer, post, toolCall } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { writeFiles } from '../support/workspace.ts';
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

it('repeats a recorded call as it was made: through call_tool, by its caller, on the renamed tool, and never masked', async () => {
  const api = await startUpstream(() => ({}));
  const source = `discovery: search
tools:
  erase:
    steps:
      - http: { url: ${api.url}/erase }
  pay:
    input: { type: object, properties: { order: { type: integer }, card: { type: string } } }
    sensitive: [card]
    steps:
      - http: { url: "${api.url}/pay/\${{ args.order }}/\${{ args.card }}" }
      - if: \${{ caller.name === 'till' }}
        fail: Not for the till.
`;
  const { page, url, dir, runtime, field, button, debug } = await openEditor({ [FILE]: source }, '/');
  const headers = {
    ...bearer(await runtime.access.keys.create('till')),
    Accept: 'application/json, text/event-stream',
  };
  await post(
    `${url}/s/shop/mcp`,
    toolCall('call_tool', { name: 'pay', arguments: { order: 7, card: '4111' } }),
    headers,
  );
  const [run] = (await runtime.store.runs.list({})).runs;

  writeFiles(dir, { [FILE]: source.slice(0, source.indexOf('  pay:')) });
  await page.goto(`/servers/shop?debug=${run.id}`);
  await debug.getByText('This draft has no tool named pay').waitFor();
  expect(await button('Run').isDisabled()).toBe(true);

  writeFiles(dir, { [FILE]: source.replace('  pay:', '  charge:') });
  await page.reload();
  await debug.getByText('does not have the real value of card').waitFor();
  await page.keyboard.press('Control+Enter');
  expect(await debug.getByRole('spinbutton', { name: 'order' }).inputValue()).toBe('7');
  await debug.getByRole('spinbutton', { name: 'order' }).fill('9007199254740993');
  await field('card', debug).fill('4222');
  await button('Run').dblclick({ delay: 150 });
  await debug.getByText('Recorded on version').waitFor({ state: 'detached' });
  await debug.getByText('Failed', { exact: true }).waitFor();
  await choose(page, 'Caller', 'As yourself');
  await button('Run').click();
  await debug.getByText('Succeeded').waitFor();
  const again = '/pay/9007199254740993/4222';
  expect(api.requests.map((request) => request.url)).toEqual(['/pay/7/4111', again, again]);
});

it('says why a request ran no tool, and runs none while an argument is not JSON', async () => {
  const source =
    'tools:\n  ping:\n    input: { type: object, properties: { tags: { type: array } } }\n    result: pong\n';
  const { page, card, field, button, debug } = await openEditor({ [FILE]: source }, '/servers/shop');
  await card('tools', 'ping').click();
  await button('Debug').click();
  await field('tags', debug).fill('["a"');
  await debug.getByText('Correct the JSON in tags').waitFor();
  expect(await button('Run').isDisabled()).toBe(true);
  await page.getByRole('radio', { name: 'JSON-RPC' }).click();
  await field('Request').fill(JSON.stringify(toolCall('pnig')));
  await button('Run').click();
  await debug.getByRole('alert').getByText('Unknown tool "pnig". Did you mean "ping"?').waitFor();
});
