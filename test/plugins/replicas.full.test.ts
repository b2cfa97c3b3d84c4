import { expect, onTestFinished, test } from 'vitest';
import { PATIENT, textOf } from '../production/upstream.ts';
import { startPostgres } from '../support/postgres.ts';
import { post, runCli, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace, writeFiles } from '../support/workspace.ts';

const plugin = (word) => `import { z } from 'zod';
export default { steps: [{ name: 'word', summary: 'A word.', effect: 'none', settings: z.object({}), run: () => '${word}' }] };`;
const server = (ending) => `access: public
tools:
  say: { steps: [{ id: w, word: {} }], result: "\${{ steps.w }}${ending}" }
  job: { task: true, steps: [{ word: {} }] }
`;

test('replicas take a plug-in from their own folders, and one that lacks it serves the rest', {
  timeout: 120_000,
}, async () => {
  const postgres = await startPostgres();
  onTestFinished(() => postgres.close());
  const env = { PATCHBAY_DATABASE_URL: postgres.url, PATCHBAY_SECRET: 'shared-by-the-replicas' };
  const folders = [makeWorkspace({ 'p.js': plugin('one') }), makeWorkspace()];
  const [having, lacking] = await Promise.all(folders.map((dir) => startServe(dir, { env })));
  const said = async ({ url }, id, tool = 'say') => textOf(await post(`${url}/s/${id}/mcp`, toolCall(tool)));
  const says = (replica, id, text) => expect.poll(() => said(replica, id), PATIENT).toBe(text);
  const checkout = makeWorkspace({
    'p.js': plugin('one'),
    'patchbay.yaml': 'plugins: [./p.js]',
    'servers/uses.yaml': server('.'),
    'servers/other.yaml': 'access: public\ntools: { say: { result: plain } }',
  });
  const push = async () => expect(await runCli(['push', '--dir', checkout], { env })).toMatchObject({ code: 0 });

  await push();
  await says(having, 'uses', 'one.');
  await says(lacking, 'other', 'plain');
  expect(lacking.output()).toContain('The plug-in ./p.js does not load.');
  const tasks = await Promise.all(Array.from({ length: 12 }, () => said(having, 'uses', 'job')));
  expect(tasks).toEqual(Array(12).fill('one'));

  writeFiles(folders[1], { 'p.js': plugin('two') });
  await says(lacking, 'uses', 'two.');
  writeFiles(checkout, { 'servers/uses.yaml': server('!') });
  await push();
  await says(having, 'uses', 'one!');
  await says(lacking, 'uses', 'two!');
});
