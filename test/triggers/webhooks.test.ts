import { createHmac } from 'node:crypto';
import { createServer } from 'node:http';
import express from 'express';
import { expect, onTestFinished, test } from 'vitest';
import { createPatchbay } from '../../src/index.ts';
import { listenForTest } from '../support/loopback.ts';
import { bearer, post, runCli, serveWorkspace, startServe } from '../support/serve.ts';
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
  stripe:
    webhook:
      hmac: { secret: "\${{ env.HOOK_SECRET }}", header: Stripe-Signature, timestamp: t }
      id: \${{ event.body.id }}
    tool: note
  slack:
    webhook:
      hmac:
        secret: \${{ env.HOOK_SECRET }}
        header: X-Slack-Signature
        timestamp: X-Slack-Request-Timestamp
        signs: "v0:{timestamp}:{body}"
      id: \${{ event.body.event_id }}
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

const macOf = (text, secret = SECRET) => createHmac('sha256', secret).update(text).digest('hex');
const secondsAgo = (seconds) => Math.floor(Date.now() / 1000) - seconds;

test("Stripe's signature counts for five minutes, among others, and a retry that is signed anew runs once", async () => {
  const { runtime, send } = await serve();
  const body = '{"id":"evt_1"}';
  const deliver = (header) => send('stripe', body, { 'Stripe-Signature': header });
  const signed = (time, secret) => `t=${time},v1=${macOf(`${time}.${body}`, secret)}`;
  const [now, old] = [secondsAgo(0), secondsAgo(310)];
  for (const [header, cause] of [
    [signed(old), 'over 5 minutes off'],
    [signed(secondsAgo(-310)), 'over 5 minutes off'],
    [signed(old).replace(old, now), 'does not fit'],
    [`t=${now},${signed(old)}`, 'does not fit'],
    [signed(now, 'another'), 'does not fit'],
    [`t=${now},v1=${macOf(body)}`, 'does not fit'],
    [`v1=${macOf(`.${body}`)}`, 'has no time in t'],
    [signed('NaN'), 'has no time in t'],
  ])
    expect(await deliver(header), header).toMatchObject({
      status: 401,
      body: { error: expect.stringContaining(cause) },
    });
  const first = await deliver(`${signed(now, 'the-old-secret')},v1=${macOf(`${now}.${body}`)},v0=00`);
  expect(first.status).toBe(202);
  expect((await deliver(signed(secondsAgo(280)))).body).toEqual({ run: first.body.run, duplicate: true });
  expect(await endedRuns(runtime, 'git/stripe', 1)).toMatchObject([{ status: 'ok' }]);
});

test("Slack's challenge is answered only if it is signed and runs nothing, and its events run", async () => {
  const { runtime, send } = await serve();
  function deliver(value, secret = SECRET, time = secondsAgo(0)) {
    const body = JSON.stringify(value);
    const signature = `v0=${macOf(`v0:${time}:${body}`, secret)}`;
    return send('slack', body, { 'X-Slack-Signature': signature, 'X-Slack-Request-Timestamp': String(time) });
  }
  const greeting = { type: 'url_verification', challenge: 'say-this' };
  expect((await deliver(greeting, 'another')).status).toBe(401);
  expect(await deliver(greeting)).toMatchObject({ status: 200, body: { challenge: 'say-this' } });
  const event = { type: 'event_callback', event_id: 'Ev1', event: { text: '你好' } };
  expect((await deliver(event, SECRET, secondsAgo(310))).status).toBe(401);
  expect((await deliver(event)).status).toBe(202);
  expect((await endedRuns(runtime, 'git/slack', 1)).map((run) => eventOf(run).body)).toEqual([event]);
});

test.each([
  ['signs: "{timestamp}.{body}"', 'Add "timestamp"'],
  ['timestamp: t, signs: "{body}"', 'has {timestamp} and ends in {body}'],
])('a signature with %s, which would not check the time, is a load error', async (fields, remedy) => {
  const file = `tools: { note: { result: a } }
triggers: { paid: { tool: note, webhook: { hmac: { secret: "\${{ env.S }}", header: X-Mac, ${fields} } } } }`;
  await expect(openWorkspace({ 'servers/pay.yaml': file })).rejects.toThrow(remedy);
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

test('commands give the address at which the workspace is being served', async () => {
  const dir = makeWorkspace({ 'servers/git.yaml': FILE });
  const printed = async (...args) => (await runCli([...args, '--dir', dir])).stdout;
  const { url, stop } = await startServe(dir);
  expect(await printed('triggers')).toContain(`${url}/s/git/hooks/pushed`);
  expect(await printed('config', 'git', '--client', 'cursor')).toContain(`${url}/s/git/mcp`);
  await stop('SIGKILL');
  expect(await printed('triggers')).toContain('http://localhost:3000/s/git/hooks/pushed');
});

test('mounted in an app, the library takes deliveries too', async () => {
  const dir = makeWorkspace({ 'servers/git.yaml': FILE });
  const patchbay = await createPatchbay({ dir, env: { HOOK_SECRET: SECRET }, log: { level: 'silent' } });
  onTestFinished(() => patchbay.close());
  const url = await listenForTest(createServer(express().use(patchbay.middleware).use(express.json())));
  const { body } = await post(`${url}/s/git/hooks/again`, '{ }', { 'X-Mac': sign('{ }') });
  await expect.poll(async () => (await patchbay.runs.get(body.run)).status).toBe('ok');
});
