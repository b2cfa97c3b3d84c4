import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { serveWorkspace } from '../support/serve.ts';
import { endedRuns, eventOf, runsOf } from './support.ts';

const SHOP = `
tools:
  order:
    input: { type: object, properties: { error: { type: string }, card: { type: string } } }
    sensitive: [card]
    steps:
      - if: \${{ args.error }}
        fail: "\${{ args.error }} \${{ args.card ?? '' }}"
    result: done
  refund:
    confirm: { approvers: { groups: [managers] } }
    result: done
`;
const ALERTS = `
tools:
  post: { result: "\${{ args.text }}" }
  broken: { steps: [fail: The chat is down.] }
  asking: { steps: [ask: Really?] }
triggers:
  paged: { on: tool.failing, servers: ["*"], tool: post, args: { text: "\${{ event.summary }}" } }
  calmed: { on: tool.recovered, servers: [shop], tool: post, args: { text: "\${{ event.summary }}" } }
  own: { on: tool.failing, after: 1, tool: broken }
  asked: { on: question.asked, servers: ["*"], tool: asking }
  down: { on: service.down, servers: ["*"], tool: post, args: { text: "\${{ event.summary }}" } }
`;
const serve = (more) => serveWorkspace({ 'servers/shop.yaml': SHOP, 'servers/alerts.yaml': ALERTS, ...more });
/** Longer than two passes over the events. */
const QUIET_MS = 700;

test('a tool that keeps failing gives one alert, and one more when it has recovered', async () => {
  const { runtime, call, url } = await serve();
  for (let count = 0; count < 5; count++) await call('shop/order', { error: 1 });
  for (const error of ['a', 'a', '', 'a', 'a', '']) await call('shop/order', { error });
  await sleep(QUIET_MS);
  expect(await runsOf(runtime, 'alerts/paged')).toEqual([]);

  await call('shop/order', { error: 'Rare.' });
  for (let count = 0; count < 49; count++)
    await call('shop/order', { error: `Down ${count}.`, card: '4111-1111-1111' });
  const [alert] = await endedRuns(runtime, 'alerts/paged', 1);
  const link = `${url}/runs?server=shop&tool=order&status=error`;
  expect(eventOf(alert)).toMatchObject({ server: 'shop', tool: 'order', error: expect.stringContaining('Down'), link });
  expect(alert.result.content[0].text).toMatch(/^shop\/order has failed \d+ times in a row: .*Down.*\nhttp/);
  expect(JSON.stringify(alert)).not.toContain('4111-1111');

  for (const error of ['', 'a', 'a', 'a', '', '']) await call('shop/order', { error });
  const [recovery] = await endedRuns(runtime, 'alerts/calmed', 1);
  expect(eventOf(recovery).count).toBe(53);
  const counts = () =>
    Promise.all(['paged', 'calmed', 'own'].map(async (name) => (await runsOf(runtime, `alerts/${name}`)).length));
  expect(await counts()).toEqual([1, 1, 0]);
  for (let count = 0; count < 3; count++) await call('shop/order', { error: 'Again.' });
  await expect.poll(counts, { timeout: 10_000 }).toEqual([2, 1, 0]);
}, 30_000);

test("a question is announced with its approvers, and a trigger's own failure or question sets nothing off", async () => {
  const { runtime, call, url } = await serve();
  const { runId } = await call('shop/refund');
  await call('alerts/broken');
  expect(await endedRuns(runtime, 'alerts/own', 1)).toMatchObject([{ status: 'error' }]);
  await expect.poll(() => runsOf(runtime, 'alerts/asked'), { timeout: 10_000 }).toMatchObject([{ status: 'waiting' }]);
  await sleep(QUIET_MS);
  const [asked, ...more] = await runsOf(runtime, 'alerts/asked');
  expect(eventOf(asked)).toMatchObject({ approvers: { groups: ['managers'] }, link: `${url}/approvals?run=${runId}` });
  expect([more.length, (await runsOf(runtime, 'alerts/own')).length]).toEqual([0, 1]);
});

test('a service that is down is announced once', async () => {
  const service = `service: { command: ${JSON.stringify(process.execPath)}, args: [-e, "process.exit(3)"] }`;
  const { runtime } = await serve({ 'servers/gone.yaml': service });
  const [alert] = await endedRuns(runtime, 'alerts/down', 1);
  expect(alert.result.content[0].text).toMatch(/^The service gone is down\. /);
  await sleep(QUIET_MS);
  expect(await runsOf(runtime, 'alerts/down')).toHaveLength(1);
});

test('an alert is sent although the error that it quotes held a secret', async () => {
  const posted = [];
  const api = createServer(async (request, response) => {
    if (request.method === 'POST') posted.push(await text(request));
    else response.writeHead(401, { 'content-type': 'text/plain' }).write(`Bad key: ${request.headers.authorization}`);
    response.end();
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => api.close());
  const server = `
connections:
  api: { http: "http://127.0.0.1:${api.address().port}", auth: { bearer: "\${{ env.API_KEY }}" } }
tools:
  read: { steps: [http: { connection: api, path: /orders }] }
  post: { steps: [http: { connection: api, method: POST, path: /chat, json: { text: "\${{ args.text }}" } }] }
triggers:
  paged: { on: tool.failing, after: 1, tool: post, args: { text: "\${{ event.summary }}" } }
`;
  const { runtime, call } = await serveWorkspace({ 'servers/api.yaml': server, '.env': 'API_KEY=k3y-9f8e7d6c5b' });
  await call('api/read');
  expect(await endedRuns(runtime, 'api/paged', 1)).toMatchObject([{ status: 'ok' }]);
  expect(posted).toEqual([expect.stringContaining('[secret API_KEY]')]);
});
