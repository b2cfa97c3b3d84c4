import { describe, expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { post, startServe, toolCall } from '../support/serve.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { eventually, host, isRunning, linesOf, plain, serviceFile } from './hosting.ts';

describe('descendants', () => {
  const launcher = {
    command: '/bin/sh',
    args: ['-c', '"$0" "$@"; true', process.execPath, ...plain({ stubborn: true }).args],
  };

  test('of a launcher that passes on no signals do not outlive it, added and removed 20 times', async () => {
    const { dir, runtime, call } = await openWorkspace({});
    const identity = localIdentity();
    for (let round = 0; round < 20; round++) {
      await new Publisher(runtime).save('up', serviceFile(launcher), { identity });
      expect((await call('up/echo')).status).toBe('ok');
      await new Publisher(runtime).remove('up', { identity });
    }
    expect(linesOf(dir, 'starts')).toHaveLength(20);
    await eventually(() => linesOf(dir, 'starts').filter(isRunning)).toEqual([]);
  }, 90_000);

  test('do not outlive a crash of the service', async () => {
    const { use } = await host(plain());
    const [pid, helper] = [(await use('pid')).text, (await use('spawn')).text];
    process.kill(Number(pid), 'SIGKILL');
    await eventually(() => isRunning(helper)).toBe(false);
  });

  test('that left its process group are gone when Patchbay has closed', async () => {
    const { use, runtime } = await host(plain());
    const helper = (await use('spawn', { detached: true })).text;
    await runtime.close();
    await eventually(() => isRunning(helper)).toBe(false);
  });

  test('do not outlive kill -9 of Patchbay', async () => {
    const dir = makeWorkspace({ 'servers/up.yaml': serviceFile(launcher, { access: 'public' }) });
    const { url, stop } = await startServe(dir);
    const headers = { Accept: 'application/json, text/event-stream' };
    const call = async (name, args) => (await post(`${url}/s/up/mcp`, toolCall(name, args), headers)).body.result;
    const helpers = [await call('spawn'), await call('spawn', { detached: true })];
    const pids = [...linesOf(dir, 'starts'), ...helpers.map(({ content }) => content[0].text)];
    // One that has left the process group is found by the next survey.
    await call('slow', { ms: 4000 });
    expect(pids.filter(isRunning)).toHaveLength(3);
    await stop('SIGKILL');
    await eventually(() => pids.filter(isRunning)).toEqual([]);
  });
});
