import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import express from 'express';
import { expect, onTestFinished, test } from 'vitest';
import { createPatchbay } from '../../src/index.ts';
import { listenForTest } from '../support/loopback.ts';
import { bearer, post, serveWorkspace, startServe } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { endedRuns, eventOf, runsOf, SECRET, sign } from './support.ts';

const FILE = `
access: public
tools:
  note:
    sensitive: [card]
    result: \${{ args }}
  guarded:
    allow: { groups: [ops] }
    result: \${{ caller.id }}
  limited:
    rateLimit: { calls: 1 }
    result: done
  slow:
    steps: [wait: 1m]
triggers:
  pushed:
    webhook:
      hmac: { secret: "\${{ env.HOOK_SECRET }}", header: X-Hub-Signature-256 }
      id: X-Delivery
    if: \${{ !event.body.draft }}
    tool: note
    args: \${{ event.body }}
  again:
    webhook:
      hmac: { secret: "\${{ env.HOOK_SECRET }}", header: X-Mac }
      repeats: true
    tool: note
  unset:
    webhook: { hmac: { secret: "\${{ env.NOT_SET }}", header: X-Mac } }
    tool: note
  keyed: { webhook: true, tool: guarded }
  numbered: { webhook: { id: "\${{ event.body.id }}" }, tool: note, args: { text: "is \${{ event.body.text }}" } }
  limited: { webhook: true, tool: limited }
  renamed: { webhook: true, tool: note, args: { card: "\${{ event.body.number }}" } }
  slow: { webhook: true, tool: slow }
`;

async function serve(settings = '') {
  const files = { 'servers/git.yaml': FILE, 'patchbay.yaml': settings };
  const served = await serveWorkspace(files, { env: { HOOK_SECRET: SECRET } });
  const send = (name, body, headers) => post(`${served.url}/s/git/hooks/${name}`, body, headers);
  const push = (body, id, headers) =>
    send('pushed', body, { 'X-Hub-Signature-256': sign(body), 'X-Delivery': id, ...headers });
  return { ...served, send, push };
}

test('a signed delivery is stored before its 202, and runs with every digit and without its credentials', async () => {
  const { runtime, push } = await serve();
  const body = `{ "n": 12345678901234567890,  "名": "值", "card": "4111111111111111", "echo": "${SECRET}" }`;
  const reply = await push(body, 'a', { 'X-Event': 'push', Cookie: 'session=abcdefgh' });
  expect(reply.status).toBe(202);
  expect(await runtime.store.runs.get(reply.body.run)).toBeDefined();
  const [run] = await endedRuns(runtime, 'git/pushed', 1);
  expect(run).toMatchObject({ id: reply.body.run, status: 'ok', tool: 'note', client: { via: 'trigger' } });
  expect([run.resumed || 0, run.task, run.queued]).toEqual([0, undefined, undefined]);
  expect(eventOf(run).headers['x-event']).toBe('push');
  const stored = JSON.stringify(await runtime.store.db.selectFrom('runs').selectAll().execute());
  expect(stored).toContain('12345678901234567890');
  expect(stored).toContain('值');
  for (const hidden of [SECRET, sign(body).slice(7), '4111111111111111', 'abcdefgh'])
    expect(stored).not.toContain(hidden);
});

test('an id or a signed body that was seen before does not run again, even when they come at once', async () => {
  const { runtime, push, send } = await serve();
  const replies = await Promise.all(Array.from({ length: 10 }, () => push('{"n":1}', 'a')));
  replies.push(await push('{"n":2}', 'a'), await push('{"n":1}', 'replayed-under-a-new-id'));
  expect(new Set(replies.map(({ status, body }) => `${status} ${body.run}`)).size).toBe(1);
  expect(replies.filter(({ body }) => !body.duplicate)).toHaveLength(1);
  expect((await push('{"n":2}', 'b')).body.duplicate).toBeUndefined();
  expect(await runsOf(runtime, 'git/pushed')).toHaveLength(2);

  const mac = { 'X-Mac': createHmac('sha256', SECRET).update('{}').digest('base64') };
  for (let count = 0; count < 2; count++) await send('again', '{}', mac);
  expect(await runsOf(runtime, 'git/again')).toHaveLength(2);
});

test('a form is taken too', async () => {
  const { runtime, push } = await serve();
  await push('text=a+%E5%80%BC&tag=1&tag=2', 'a', { 'Content-Type': 'application/x-www-form-urlencoded' });
  const [run] = await endedRuns(runtime, 'git/pushed', 1);
  expect(run.result.structuredContent).toEqual({ text: 'a 值', tag: ['1', '2'] });

  const form = new FormData();
  form.append('text', '值');
  form.append('file', new Blob(['a,b'], { type: 'text/csv' }), 'a.csv');
  const multipart = new Response(form);
  await push(await multipart.text(), 'b', { 'Content-Type': multipart.headers.get('content-type') });
  const [, second] = await endedRuns(runtime, 'git/pushed', 2);
  const file = { filename: 'a.csv', mediaType: 'text/csv', base64: btoa('a,b') };
  expect(second.result.structuredContent).toEqual({ text: '值', file });
});

test('a delivery that is refused or skipped leaves nothing, and does not use up its id', async () => {
  const { runtime, push, send, url } = await serve('limits: { requestBody: 1KB }');
  const replies = [
    await push('{}', 'a', { 'X-Hub-Signature-256': sign('{}', 'another secret') }),
    await push('{}', 'a', { 'X-Hub-Signature-256': sign('{ }') }),
    await push('{}', 'a', { 'X-Hub-Signature-256': 'sha256=' }),
    await send('pushed', '{}'),
    await push(JSON.stringify({ text: 'x'.repeat(2000) }), 'a'),
    await push('{', 'a'),
    await push('{}', ''),
    await push('<a/>', 'a', { 'Content-Type': 'text/xml' }),
    await send('unset', '{}', { 'X-Mac': sign('{}', '') }),
    await send('nothing', '{}'),
    await fetch(`${url}/s/git/hooks/pushed`),
    await push('{"draft":true}', 'a'),
  ];
  expect(replies.map(({ status }) => status)).toEqual([401, 401, 401, 401, 413, 400, 400, 415, 503, 404, 405, 200]);
  expect((await runtime.store.runs.list({})).runs).toEqual([]);
  expect((await push('{}', 'a')).body).toEqual({ run: expect.any(String) });
});

test('without a signature it wants a key that may call the tool, on a public server too', async () => {
  const { runtime, send } = await serve();
  const { keys } = runtime.access;
  const outsider = await keys.create('outsider', {});
  const elsewhere = await keys.create('elsewhere', { groups: ['ops'], allow: ['other/*'] });
  const ops = await keys.create('ops', { groups: ['ops'] });
  const statuses = [];
  for (const key of [undefined, 'wrong', outsider, elsewhere, ops])
    statuses.push((await send('keyed', {}, bearer(key))).status);
  expect(statuses).toEqual([401, 401, 403, 403, 202]);
  expect((await send('numbered', { id: 1 })).status).toBe(401);
  const [run] = await endedRuns(runtime, 'git/keyed', 1);
  expect([run.result.content[0].text, eventOf(run).sender]).toEqual(['trigger:git/keyed', 'ops']);
  expect(JSON.stringify(run)).not.toContain(ops);
});

test('what becomes a sensitive argument is masked in the event too', async () => {
  const { runtime, send, key } = await serve();
  await send('renamed', { number: '4111-1111-1111' }, bearer(key));
  const [run] = await endedRuns(runtime, 'git/renamed', 1);
  expect(eventOf(run).body).toEqual({ number: '[sensitive]' });
});

test("a trigger's run has a call's time limit unless its tool is a task, and a rule's question is asked", async () => {
  const { runtime, url, key } = await serveWorkspace({
    'patchbay.yaml': 'limits: { call: 200ms }',
    'servers/jobs.yaml': `
toolRules: { asking: { confirm: true } }
tools: { plain: { steps: [wait: 500ms] }, task: { task: true, steps: [wait: 500ms] }, asking: { result: 1 } }
triggers: { plain: { webhook: true, tool: plain }, task: { webhook: true, tool: task }, asking: { webhook: true, tool: asking } }`,
  });
  for (const name of ['plain', 'task', 'asking']) await post(`${url}/s/jobs/hooks/${name}`, {}, bearer(key));
  expect(await endedRuns(runtime, 'jobs/plain', 1)).toMatchObject([{ error: { code: 'timeout' } }]);
  expect(await endedRuns(runtime, 'jobs/task', 1)).toMatchObject([{ status: 'ok', task: true }]);
  const [{ run, questions }] = await (await fetch(`${url}/api/approvals`, { headers: bearer(key) })).json();
  await post(`${url}/api/approvals/${run.id}`, { key: questions[0].key, action: 'accept' }, bearer(key));
  expect(await endedRuns(runtime, 'jobs/asking', 1)).toMatchObject([{ status: 'ok' }]);
});

test('arguments that cannot be worked out, and a rate limit, give runs that fail', async () => {
  const { runtime, send, key } = await serve();
  expect((await send('numbered', { id: 7 }, bearer(key))).status).toBe(202);
  expect((await send('numbered', { id: 7, text: 'x' }, bearer(key))).body.duplicate).toBe(true);
  const [run] = await endedRuns(runtime, 'git/numbered', 1);
  expect(run.error.message).toMatch(/trigger "numbered".*event\.body\.text/);
  expect(eventOf(run).body).toEqual({ id: 7 });
  for (let count = 0; count < 2; count++) await send('limited', {}, bearer(key));
  const limited = await endedRuns(runtime, 'git/limited', 2);
  expect(limited.map(({ error }) => error?.code).sort()).toEqual(['rate_limited', undefined]);
});

test('a webhook with too many runs going refuses more, and others still work', async () => {
  const { send, push, key } = await serve('limits: { callsInFlight: 8 }');
  const statuses = [];
  for (let count = 0; count < 3; count++) statuses.push((await send('slow', {}, bearer(key))).status);
  expect([...statuses, (await push('{}', 'a')).status]).toEqual([202, 202, 503, 202]);
});

test('a delivery that was accepted runs once, though the server is killed', async () => {
  const upstream = await startUpstream(() => ({}));
  const dir = makeWorkspace({
    'servers/git.yaml': `
connections: { up: { http: "${upstream.url}" } }
tools:
  deploy:
    steps: [wait: 500ms, http: { connection: up, method: POST, path: /deploy }]
triggers:
  pushed: { webhook: { hmac: { secret: ${SECRET}, header: X-Mac } }, tool: deploy }`,
  });
  const deliver = ({ url }) => post(`${url}/s/git/hooks/pushed`, '{}', { 'X-Mac': sign('{}') });
  const first = await startServe(dir);
  const { body } = await deliver(first);
  await first.stop('SIGKILL');
  expect((await deliver(await startServe(dir))).body).toEqual({ run: body.run, duplicate: true });
  const runs = await endedRuns((await openWorkspace(dir)).runtime, 'git/pushed', 1);
  expect(runs).toMatchObject([{ id: body.run, status: 'ok' }]);
  expect(upstream.requests).toHaveLength(1);
});

test('mounted in an app, the library takes deliveries too', async () => {
  const dir = makeWorkspace({ 'servers/git.yaml': FILE });
  const patchbay = await createPatchbay({ dir, env: { HOOK_SECRET: SECRET }, log: { level: 'silent' } });
  onTestFinished(() => patchbay.close());
  const url = await listenForTest(createServer(express().use(patchbay.middleware).use(express.json())));
  const { body } = await post(`${url}/s/git/hooks/again`, '{ }', { 'X-Mac': sign('{ }') });
  await expect.poll(async () => (await patchbay.runs.get(body.run)).status).toBe('ok');
});
