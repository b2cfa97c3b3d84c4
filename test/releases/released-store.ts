import { readFileSync } from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { answerQuestion } from '../../src/durable/inbox.ts';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';

// Each folder here holds dumps of the stores that its release wrote, and what that release's `runs export` printed.
export const RELEASES = ['0.1.0'];

export const fileOf = (release, name) => readFileSync(new URL(`${release}/${name}`, import.meta.url), 'utf8');

/** Serves a store of an earlier release, and expects all that was in it to work. */
export async function expectWhole(release, dir, env = {}) {
  const { key, secret } = JSON.parse(fileOf(release, 'credentials.json'));
  const records = fileOf(release, 'records.jsonl').trim().split('\n').map(JSON.parse);
  const waiting = records.find(({ status }) => status === 'waiting');
  // By today's clock the records would be past retention, and the question expired.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(waiting.startedAt) + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const { runtime, url } = await serveWorkspace(dir, { env: { ...env, PATCHBAY_SECRET: secret } });
  const { runs, versions } = runtime.store;

  const exported = [];
  for await (const record of runs.all()) exported.push(record);
  expect(exported).toEqual(records);
  const greetings = records.filter(({ tool }) => tool === 'greet').map(({ request, result, steps, ...rest }) => rest);
  expect((await runs.list({ tool: 'greet' })).runs).toEqual(greetings.toReversed());
  expect(await versions.list('shop')).toMatchObject([{ version: 1 }]);

  const { body } = await post(`${url}/s/shop/mcp`, toolCall('greet', { who: 'again' }), bearer(key));
  expect(body.result.content[0].text).toBe('Hello, again');
  await answerQuestion(runtime, waiting.id, 'ask', { action: 'accept', content: {} }, localIdentity());
  await expect
    .poll(async () => (await runs.get(waiting.id)).result?.content, { timeout: 10_000 })
    .toEqual([{ type: 'text', text: 'Refunded 42' }]);
}
