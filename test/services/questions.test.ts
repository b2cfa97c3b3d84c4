import { describe, expect, test } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import { PatchbayError } from '../../src/base/errors.ts';
import { serveWorkspace } from '../support/serve.ts';
import { answering, form, ROOTS, SAMPLED, SAMPLING } from './answering.ts';
import { eventually, host, plain } from './hosting.ts';
import { startRemote } from './remote-servers.ts';
import { UPSTREAMS } from './upstreams.ts';

test.each(UPSTREAMS)("a %s service's questions and logs reach callers of either era", async (_name, start) => {
  const hosted = await host(await start(), { open: serveWorkspace });
  for (const era of ['modern', 'legacy']) {
    const { client, ask } = await answering(hosted, era);
    expect(await ask(form('Who?'))).toEqual({
      answer: { action: 'accept', content: { name: `${era}: Who?` } },
      state: 'kept',
    });
    expect((await ask(SAMPLING)).answer).toEqual(SAMPLED);
    expect((await ask({ method: 'roots/list' })).answer).toEqual(ROOTS);

    const logs = [];
    client.setNotificationHandler('notifications/message', ({ params }) => logs.push(params));
    if (era === 'legacy') await client.setLoggingLevel('info');
    const _meta = era === 'modern' ? { 'io.modelcontextprotocol/logLevel': 'info' } : undefined;
    await client.callTool({ name: 'say', arguments: { line: 'Careful.' }, _meta });
    await eventually(() => logs).toMatchObject([{ level: 'warning', data: 'Careful.' }]);
  }
  expect(hosted.health().log).toContain('warning: Careful.');
});

describe('with two callers at once', () => {
  const askBoth = async (hosted) => {
    const callers = await Promise.all(['Ann', 'Bo'].map((name) => answering(hosted, 'legacy', name)));
    return Promise.all(callers.map(({ ask }, index) => ask(form(`Number ${index}?`))));
  };
  const OWN_ANSWERS = ['Ann: Number 0?', 'Bo: Number 1?'];

  test('a question on a legacy HTTP reply goes to the caller whose reply it is', async () => {
    const hosted = await host({ url: (await startRemote('legacy')).url }, { open: serveWorkspace });
    void hosted.use('hang', {}, { peer: { progress() {} } });
    expect((await askBoth(hosted)).map(({ answer }) => answer.content.name)).toEqual(OWN_ANSWERS);
    await hosted.runtime.close();
  });

  test('one on legacy stdio goes to nobody, and the service is told why', async () => {
    const hosted = await host(plain(), { open: serveWorkspace });
    void hosted.use('hang');
    for (const { error } of await askBoth(hosted)) expect(error.message).toContain('Set "concurrency: 1"');
    await hosted.runtime.close();
  });

  test('unless `concurrency` is 1', async () => {
    const hosted = await host(plain({}, { concurrency: 1 }), { open: serveWorkspace });
    expect((await askBoth(hosted)).map(({ content }) => content.name)).toEqual(OWN_ANSWERS);
  });

  test("one that may be for another caller's cancelled call goes to nobody, and the next call works", async () => {
    const hosted = await host(plain({}, { concurrency: 1 }), { open: serveWorkspace });
    const before = (await hosted.use('pid')).text;
    const cancellation = new Cancellation();
    const hanging = hosted.use('hang', {}, { cancellation });
    await eventually(() => hosted.hosted().connection.oldest?.caller).toBeDefined();
    cancellation.cancel(new PatchbayError('cancelled', 'Never mind.'));
    await hanging;
    const { ask } = await answering(hosted, 'legacy', 'Bo');
    expect((await ask(form('Whose?'))).error.message).toContain("another caller's cancelled call");
    expect((await ask(form('Yours?'))).content.name).toBe('Bo: Yours?');
    expect((await hosted.use('pid')).text).not.toBe(before);
  });
});
