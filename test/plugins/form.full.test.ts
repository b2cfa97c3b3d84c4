import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { openEditor } from '../editor/open-editor.ts';
import { choose, expectAccessible } from '../support/browser.ts';

const PLUGIN = `import { defineConnection, definePlugin, defineStep } from 'patchbay-mcp';
import { z } from 'zod';

const speaker = defineConnection({
  name: 'speaker',
  summary: 'A loudspeaker.',
  settings: z.object({ speaker: z.string().describe('Its room.') }),
  open: ({ speaker }) => speaker,
  test: (room) => 'Heard in the ' + room,
});
const shout = defineStep({
  name: 'shout',
  summary: 'Puts text in capitals.',
  connection: speaker,
  settings: z.object({
    text: z.string().describe('What to shout.'),
    times: z.int().default(1),
    mode: z.enum(['loud', 'soft']).optional(),
  }),
  effect: 'read',
  run: ({ text, times, mode }, { connection }) => [connection, mode, text.toUpperCase().repeat(times)].join(' '),
});
export default definePlugin({ connections: [speaker], steps: [shout] });
`;
const FILE = 'servers/hall.yaml';
const SOURCE = `tools:
  greet:
    input: { type: object, properties: { name: { type: string } } }
    steps:
      - set: 1
`;

test("a plug-in's step and connection are built with forms and completion", async () => {
  const files = { 'patchbay.yaml': 'plugins: [./shout.ts]', 'shout.ts': PLUGIN, [FILE]: SOURCE };
  const { page, card, button, dialog, field, save, read, call } = await openEditor(files, '/servers/hall');
  await card('tools', 'greet').click();
  await button('Add a step').last().click();
  await dialog.getByRole('option', { name: /Puts text in capitals/ }).click();
  await button('New connection').click();
  await field('Speaker', dialog).fill('kitchen');
  await button('Test the connection').click();
  await dialog.getByText('Heard in the kitchen').waitFor();
  await button('Done').click();
  await page.getByText('What to shout.').waitFor();
  await field('Text').pressSequentially('args.');
  await page.getByRole('option').filter({ hasText: 'args.name' }).click();
  await page.getByLabel('Times', { exact: true }).last().fill('2');
  await choose(page, 'Mode', 'soft');
  await page.getByText('Expression', { exact: true }).last().click();
  await field('Mode').fill('${{ args.name && "soft" }}');
  await expectAccessible(page);
  await save();
  expect(parse(read(FILE)).tools.greet.steps[1].shout).toEqual({
    connection: 'speaker',
    text: '${{ args.name }}',
    times: 2,
    mode: '${{ args.name && "soft" }}',
  });
  expect((await call('hall/greet', { name: 'Ada' })).text).toBe('kitchen soft ADAADA');
});
