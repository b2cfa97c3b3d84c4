import { describe, expect, onTestFinished, test } from 'vitest';
import { openWorkspace, problemsOf } from '../support/workspace.ts';
import { eventually, fixture, host, linesOf, node, plain, serviceFile } from './hosting.ts';

describe('starting', () => {
  test('happens once, and only when the service is needed', async () => {
    const { dir, call } = await openWorkspace({ 'servers/up.yaml': serviceFile(plain()) });
    expect(linesOf(dir, 'starts')).toEqual([]);
    const { text } = await call('up/pid');
    expect(linesOf(dir, 'starts')).toEqual([text]);
  });

  test.each(['ignore', 'die'])(
    'copes with a server whose answer to the version probe is to %s',
    async (unknownMethod) => {
      const { use } = await host(plain({ unknownMethod }));
      process.kill(Number((await use('pid')).text), 'SIGKILL');
      const began = Date.now();
      expect((await use('echo')).status).toBe('ok');
      expect(Date.now() - began).toBeLessThan(3000);
    },
  );

  test('gives arguments intact', async () => {
    const given = ['two words & more', '$(date) "quoted"', '北京', ''];
    const { use } = await host(node(fixture('plain-server'), '{}', ...given));
    expect(JSON.parse((await use('argv')).text)).toEqual(given);
  });

  test.each([
    [{ command: 'no-such-command' }, 'The command "no-such-command" was not found. Install it'],
    [{ command: 'npx -y thing' }, 'Put its arguments under "args"'],
    [plain({}, { cwd: 'nowhere' }), 'nowhere does not exist'],
    [node('-e', 'throw new Error("No licence.")'), 'exited with code 1. It said: Error: No licence.'],
    [plain({ mute: true }, { startTimeout: '300ms' }), 'did not answer within 300ms'],
    [plain({}, { env: { KEY: '${{ env.UNSET }}' } }), 'UNSET'],
  ])('says why it failed, in health and to a caller: %#', async (service, cause) => {
    const { health, use } = await host(service);
    expect(health()).toMatchObject({ status: 'down', lastError: expect.stringContaining(cause) });
    expect((await use('echo')).text).toContain(cause);
  });

  test.each([
    [{ args: ['a'] }, 'Give it a "command", a "script" or a "url"'],
    [{ command: 'a', url: 'http://localhost/' }, 'Keep either "command" or "url"'],
    [{ url: 'http://localhost/', env: { A: 'b' } }, 'no effect with "url"'],
    [{ url: 'ftp://localhost/' }, 'Write an address like'],
    [{ url: 'http://me:pass@localhost/' }, 'Authorization header'],
    [{ command: 'a', env: { A: null } }, 'servers/test.yaml:4'],
  ])('is refused for the settings %j', async (service, remedy) => {
    expect((await problemsOf(serviceFile(service))).join()).toContain(remedy);
  });
});

describe('output', () => {
  test('that is not the protocol goes to the log', async () => {
    const banner = '\uFEFF\u001b[1mWelcome!\u001b[0m\r\n{\n{"level":"info"}\nNo line end: ';
    const { use, health } = await host(plain({ banner }));
    expect((await use('echo', { a: 1 })).text).toBe('{"a":1}');
    expect(health().log.map((line) => line.trim())).toEqual(['Welcome!', '{', '{"level":"info"}', 'No line end:']);
  });

  test('shows no variable of ours to the child, and none of its own to a caller, a log or a record', async () => {
    process.env.OUR_MARKER = 'marker-of-the-host';
    onTestFinished(() => void delete process.env.OUR_MARKER);
    const env = { WRITTEN: 'marker-in-the-file', READ: '${{ env.THEIRS }}', PORT: 8080 };
    const { use, health } = await host(plain({}, { env }), { env: { THEIRS: 'marker-in-dotenv' } });
    const { text, record } = await use('env');
    const { HOME, LOGNAME, PATH, SHELL, TERM, USER, ...own } = JSON.parse(text);
    expect(own).toEqual({ WRITTEN: '[secret WRITTEN]', READ: '[secret THEIRS]', PORT: '8080' });
    await eventually(() => health().log.join()).toContain('[secret WRITTEN]');
    expect(JSON.stringify([health(), record])).not.toContain('marker-');
  });

  test('may be larger than 10 MiB, up to limits.reply, past which only that call fails', async () => {
    const { use } = await host(plain(), { files: { 'patchbay.yaml': 'limits: { reply: 12MiB }' } });
    const pid = (await use('pid')).text;
    expect((await use('big', { bytes: 11 * 2 ** 20 })).text).toHaveLength(11 * 2 ** 20);
    const [over, beside] = await Promise.all([use('big', { bytes: 13 * 2 ** 20 }), use('pid')]);
    expect(over.text).toContain('larger than 12 MiB. To allow more, raise limits.reply');
    expect(beside.text).toBe(pid);
  });

  test.each(['stdout', 'stderr'])('that floods %s is shown as such, and is kept within bounds', async (stream) => {
    const flood = `const more = () => process.${stream}.write('noise\\n'.repeat(500), () => setImmediate(more)); more();`;
    const { use, health, hosted } = await host(
      node('--import', `data:text/javascript,${flood}`, fixture('plain-server')),
    );
    await eventually(() => health().lastError).toContain('floods its output');
    expect(health().status).toBe('degraded');
    expect((await use('echo')).status).toBe('ok');
    expect(hosted().state.log.after(0).length).toBeLessThanOrEqual(500);
  });
});
