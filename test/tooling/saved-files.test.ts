import { expect, test } from 'vitest';
import { openWorkspace, problemsOf } from '../support/workspace.ts';

const SHOP =
  '# A shop\nname: Café\ntools:\n  price:\n    steps:\n      - code: |\n          // Tea\n          return 3\n';

test.each(['\r\n', '\r'])('lines may end in %j', async (ending) => {
  const { call } = await openWorkspace({ 'servers/shop.yaml': `\uFEFF${SHOP.replaceAll('\n', ending)}` });
  expect((await call('shop/price')).text).toBe('3');
});

test.each([
  [`\`\`\`yaml\n${SHOP}\`\`\`\n`, ':1:1: error: This line is a Markdown code fence'],
  [SHOP.replace('name: ', 'name:\u00A0'), ':2:1: error: This line has a no-break or full-width space'],
  [SHOP.replace('  price', '\u00A0\u00A0price'), ':4:1: error: This line has a no-break or full-width space'],
  [SHOP.replace('name: ', 'name：'), ':2:1: error: This line has a full-width colon'],
  [`${SHOP}disabled: no`, 'Write true or false, unquoted.'],
  [`${SHOP}rateLimit: { calls: "5" }`, 'Remove the quotes.'],
])('a fault that is hard to see is named: %#', async (source, message) => {
  expect(await problemsOf(source)).toEqual([expect.stringContaining(message)]);
});

test('text may hold any kind of space', async () => {
  expect(await problemsOf(`description: \u3000Tea\u00A0for two：yes\n${SHOP}`)).toEqual([]);
});

test("a no-break space in a map's only entry is named", async () => {
  const problems = await problemsOf('tools:\n  t:\n    result:\n      price:\u00A03\n');
  expect(problems).toEqual([expect.stringContaining(':4:1: warning: This line has a no-break')]);
});
