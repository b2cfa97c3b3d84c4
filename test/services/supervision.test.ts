import { describe, expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { eventually, host, isRunning, linesOf, node, plain, serviceFile } from './hosting.ts';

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

describe('checks', () => {
  test('find a process that only looks alive, and replace it', async () => {
    const { use, hosted, health } = await host(plain({}, { checkEvery: '150ms' }));
    const pid = (await use('pid')).text;
    process.kill(Number(pid), 'SIGSTOP');
    await eventually(() => isRunning(pid)).toBe(false);
    await eventually(() => health().status).toBe('healthy');
    expect(
      hosted()
        .state.history.map(({ status }) => status)
        .join(),
    ).toContain('degraded,down,healthy');
    expect(health().latencyMs).toBeGreaterThan(0);
  });

  test('leave alone a process that is busy with a call', async () => {
    const { use, hosted } = await host(plain({}, { checkEvery: '150ms' }));
    const pid = (await use('pid')).text;
    expect((await use('block', { ms: 1500 })).text).toBe(pid);
    expect(hosted().state.history.map(({ status }) => status)).toContain('degraded');
  });
});

describe('a call that the child dies of', () => {
  test('is not repeated if it may write, and says that the outcome is unknown', async () => {
    const { use, dir } = await host(plain());
    const { error, text } = await use('write_then_die');
    expect(error.code).toBe('outcome_unknown');
    expect(text).toContain('The outcome is unknown');
    expect(linesOf(dir, 'writes')).toHaveLength(1);
  });

  test('is tried four times if it only reads', async () => {
    const { use, dir } = await host(plain());
    expect((await use('read_then_die')).error.code).toBe('connection_failed');
    expect(linesOf(dir, 'reads')).toHaveLength(4);
  });
});

test('`concurrency` holds back the calls past it', async () => {
  const { use } = await host(plain({}, { concurrency: 2 }));
  const outcomes = await Promise.all(Array.from({ length: 6 }, () => use('slow', { ms: 50 })));
  expect(Math.max(...outcomes.map(({ text }) => JSON.parse(text).together))).toBe(2);
});

test('a call in flight finishes on the old process when the file changes, and a disabled service stops', async () => {
  const { use, runtime } = await host(plain());
  const save = (top) => runtime.publisher.save('up', serviceFile(plain(), top), { identity: localIdentity() });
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
