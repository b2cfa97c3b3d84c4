import { expect, test } from 'vitest';
import { bearer, post, serveWorkspace } from '../support/serve.ts';
import { startUpstream } from '../support/upstream.ts';
import { endedRuns } from './support.ts';

test.each([
  ['slack', '/services/T1/B2/x9Yq7LmN4pR8sT2vW6zA', ({ text }) => text, undefined],
  [
    'feishu',
    '/open-apis/bot/v2/hook/x9Yq7LmN4pR8sT2vW6zA',
    ({ content }) => content.text,
    { code: 19024, msg: 'No keyword' },
  ],
  [
    'dingtalk',
    '/robot/send?access_token=x9Yq7LmN4pR8sT2vW6zA',
    ({ text }) => text.content,
    { errcode: 310000, errmsg: 'No keyword' },
  ],
])(
  "the %s template posts another server's failure, and keeps its address secret",
  async (template, path, textIn, refusal) => {
    const bodies = [];
    const chat = await startUpstream(async (request) => {
      bodies.push(JSON.parse(Buffer.concat(await request.toArray())));
      return bodies.length > 1 ? refusal : { code: 0, errcode: 0 };
    });
    const env = { [`${template.toUpperCase()}_WEBHOOK_URL`]: chat.url + path };
    const shop = { 'servers/shop.yaml': 'tools: { order: { steps: [fail: Sold out.] } }' };
    const { url, key, call, runtime } = await serveWorkspace(shop, { env });
    const created = await post(`${url}/api/servers`, { id: 'alerts', name: 'Alerts', from: { template } }, bearer(key));
    expect(created.status).toBe(200);
    for (let count = 0; count < 3; count++) await call('shop/order');
    const [run] = await endedRuns(runtime, 'alerts/failing', 1);
    expect([run.status, chat.requests[0].url]).toEqual(['ok', path]);
    expect(textIn(bodies[0])).toMatch(/shop\/order has failed 3 times in a row: .*Sold out/);
    expect(JSON.stringify(run)).not.toContain('x9Yq7');
    if (refusal) expect((await call('alerts/post_to_chat', { text: 'a' })).text).toContain('No keyword');
  },
);
