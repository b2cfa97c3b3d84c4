import { expect, test } from 'vitest';
import { openWorkspace, problemsOf } from '../../../test/support/workspace.ts';
import { Publisher } from '../../authoring/publish/publisher.ts';

const reading = (name) => `connections:\n  api:\n    http: https://api.example/\${{ env.${name} }}\n`;

test('a published file has its variables masked at once, and a checked one does not', async () => {
  const env = { LIVE: 'live-value', DRAFT: 'draft-value' };
  const { runtime } = await openWorkspace({ 'servers/live.yaml': reading('LIVE') }, { env });
  const { server } = await new Publisher(runtime).check('draft', reading('DRAFT'));
  expect(runtime.secrets.mask('live-value draft-value')).toBe('[secret LIVE] draft-value');
  server.definition.connections[0].settings.resolve();
  expect(runtime.secrets.mask('draft-value')).toBe('[secret DRAFT]');
});

test.each([
  ['|\n          const a = 1\n\n          const b = = 2\n          return b', '7:11'],
  ['|\r\n          if (args.a) {\r\n            return 1', '6:13'],
  ['|\n          const a = 1\n          a + 1', '6:11'],
  ['return = 1', '4:9'],
])('a fault in the code %j is placed at %s', async (code, place) => {
  const problems = await problemsOf(`tools:\n  tool:\n    steps:\n      - code: ${code}\n`);
  expect(problems).toEqual([expect.stringContaining(`servers/test.yaml:${place}:`)]);
});
