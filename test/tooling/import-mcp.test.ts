import { expect, test } from 'vitest';
import { serviceOf } from '../../src/services/hosted-service.ts';
import { plain } from '../services/hosting.ts';
import { runCli } from '../support/serve.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

test('a tool that the client blocked is not served, even to an admin or through include', async () => {
  const up = plain({}, { includeTools: ['echo', 'pid', 'env'], excludeTools: ['env'] });
  const cwd = makeWorkspace({
    'settings.json': JSON.stringify({ mcpServers: { up } }),
    'servers/desk.yaml': 'include: [up/*]',
  });
  expect((await runCli(['import', 'mcp', 'settings.json'], { cwd })).code).toBe(0);
  const { runtime, call } = await openWorkspace(cwd);
  await serviceOf(runtime.catalog.servers.get('up')).ready();
  expect(runtime.catalog.endpoint('desk').entries.all.map(({ key }) => key)).toEqual(['echo', 'pid']);
  expect((await call('up/echo')).status).toBe('ok');
  for (const blocked of ['up/env', 'up/argv', 'desk/env'])
    expect((await call(blocked)).error.code).toBe('unknown_tool');
});
