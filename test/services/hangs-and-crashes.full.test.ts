import { describe, expect, test } from 'vitest';
import { eventually, fixture, host, isRunning, linesOf, node, plain } from './hosting.ts';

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

test.each([
  ['both eras', []],
  ['only the modern era', ['reject']],
])('a server of %s that starts too slowly for the version probe works at the first try', async (_eras, legacy) => {
  const { use, hosted } = await host(node(fixture('sdk-server'), '3200', ...legacy));
  expect(hosted().state.history).toMatchObject([{ status: 'healthy' }]);
  expect((await use('echo')).status).toBe('ok');
});
