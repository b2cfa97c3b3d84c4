import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { eventually, host, isRunning, node, plain, serviceFile } from './hosting.ts';

test('a killed child answers again within 2 s, time after time, and its tools stay listed', async () => {
  const { use, names, health } = await host(plain());
  const listed = names();
  let pid = (await use('pid')).text;
  for (let round = 0; round < 5; round++) {
    const killedAt = Date.now();
    process.kill(Number(pid), 'SIGKILL');
    await eventually(() => isRunning(pid)).toBe(false);
    expect(names()).toEqual(listed);
    const { text, status } = await use('pid');
    expect({ status, same: text === pid }).toEqual({ status: 'ok', same: false });
    expect(Date.now() - killedAt).toBeLessThan(2000);
    pid = text;
  }
  expect(health()).toMatchObject({ status: 'healthy', lastError: expect.stringContaining('SIGKILL') });
});

test('a crash loop is tried again at ever longer intervals', async () => {
  const { hosted, health } = await host({ ...node('-e', 'process.exit(7)'), protocol: 'legacy' });
  await eventually(() => hosted().state.history.length).toBeGreaterThanOrEqual(4);
  await eventually(() => Date.parse(health().nextTry) - Date.parse(hosted().state.history.at(-1).at)).toBeGreaterThan(
    900,
  );
  expect(health()).toMatchObject({ status: 'down', log: ['The process exited with code 7.'] });
});

test('`concurrency` holds back the calls past it', async () => {
  const { use } = await host(plain({}, { concurrency: 2 }));
  const outcomes = await Promise.all(Array.from({ length: 6 }, () => use('slow', { ms: 50 })));
  expect(Math.max(...outcomes.map(({ text }) => JSON.parse(text).together))).toBe(2);
});

test('a call in flight finishes on the old process when the file changes, and a disabled service stops', async () => {
  const { use, runtime } = await host(plain());
  const save = (top) => new Publisher(runtime).save('up', serviceFile(plain(), top), { identity: localIdentity() });
  const old = Number((await use('pid')).text);
  const inFlight = use('slow', { ms: 1000 });
  await save({ name: 'Renamed' });
  const next = Number((await use('pid')).text);
  expect(next).not.toBe(old);
  expect(JSON.parse((await inFlight).text).pid).toBe(old);
  await save({ disabled: true });
  await eventually(() => [old, next].filter(isRunning)).toEqual([]);
});

test("a service that never answers does not hold back another's tools", async () => {
  const { url, key, runtime } = await serveWorkspace({
    'servers/good.yaml': serviceFile(plain()),
    'servers/mute.yaml': serviceFile(plain({ mute: true })),
  });
  await runtime.catalog.endpoint('good').ready();
  const { tools } = await (await connect(`${url}/mcp`, { key })).listTools();
  expect(tools.map(({ name }) => name)).toContain('good__echo');
  expect(runtime.catalog.servers.get('mute').health().status).toBe('starting');
});
