import { expect, test } from 'vitest';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';

const SOURCE = 'tools:\n  echo: { result: "${{ args.text }}" }';

test('calls that are committed together each keep their own caller and arguments', async () => {
  const { runtime, url, key } = await serveWorkspace({ 'servers/a.yaml': SOURCE });
  const { access, store, tools } = runtime;
  const identities = {};
  for (const name of ['ann', 'bob']) identities[name] = await access.keys.verify(await access.keys.create(name, {}));
  const client = { via: 'library' };
  const expected = new Map();
  for (const names of [['ann'], ['bob'], ['ann', 'bob'], ['ann']]) {
    const calls = Array.from({ length: 12 }, async (_, n) => {
      const [name, args] = [names[n % names.length], { text: `${expected.size + n} 好`.repeat(n * n) }];
      const { runId } = await tools.call('a', 'echo', { args, identity: identities[name], client });
      expected.set(runId, { name, args });
    });
    await Promise.all(calls);
  }

  const { runs } = await store.runs.list({});
  expect(runs).toHaveLength(expected.size);
  for (const run of runs) {
    const { name, args } = expected.get(run.id);
    const json = JSON.stringify(args);
    const argsPreview = json.length > 200 ? `${json.slice(0, 200)}…` : json;
    expect(run).toMatchObject({ caller: { name }, client, version: 1, error: null, argsPreview });
    expect(await store.runs.get(run.id)).toMatchObject({ ...run, request: { params: { arguments: args } } });
  }
  expect((await store.runs.list({ search: 'bob' })).runs).toEqual(runs.filter(({ caller }) => caller.name === 'bob'));
  expect((await store.runs.list({ search: 'tools/call' })).runs).toEqual(runs);
  const callers = await (await fetch(`${url}/api/callers`, { headers: bearer(key) })).json();
  expect(callers.map(({ name }) => name)).toEqual(['ann', 'bob']);
});

test('a list shows the arguments of a record of any length, masked', async () => {
  const source = `access: public\nconnections:\n  api:\n    http: https://a.example/\${{ env.API_KEY }}\n${SOURCE}`;
  const { runtime, url } = await serveWorkspace({ 'servers/a.yaml': source }, { env: { API_KEY: 'hunter22' } });
  for (const length of [0, 800, 900, 1000, 50_000]) {
    await post(`${url}/s/a/mcp`, toolCall('echo', { secret: 'hunter22', text: '好'.repeat(length) }));
    const [{ argsPreview }] = (await runtime.store.runs.list({})).runs;
    const start = '{"secret":"[secret API_KEY]","text":"';
    expect(argsPreview).toBe(length ? `${start.padEnd(200, '好')}…` : `${start}"}`);
  }
});
