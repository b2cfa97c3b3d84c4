import { readFileSync } from 'node:fs';
import { expect, onTestFinished, vi } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { bearer, post, serveWorkspace, toolCall } from '../support/serve.ts';
import { openWorkspace } from '../support/workspace.ts';

// Each folder here holds dumps of the stores that its release wrote, and what that release's `runs export` printed.
// keep-stores.mjs writes one.
export const RELEASES = ['0.1.0', '0.2.0', '0.3.0'];

export const fileOf = (release, name) => readFileSync(new URL(`${release}/${name}`, import.meta.url), 'utf8');

/** `kind` is `embedded` or `postgres`. The two stores of 0.1.0 hold the same records. */
export const recordsOf = (release, kind) =>
  fileOf(release, release === '0.1.0' ? 'records.jsonl' : `${kind}.jsonl`)
    .trim()
    .split('\n')
    .map(JSON.parse);

/** Serves a store of an earlier release, and expects all that was in it to work. */
export async function expectWhole(release, kind, dir, env = {}) {
  const { key, keys, secret } = JSON.parse(fileOf(release, 'credentials.json'));
  const records = recordsOf(release, kind);
  const waiting = records.find(({ status }) => status === 'waiting');
  // By today's clock the records would be past retention, and the question expired.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(waiting.startedAt) + 60_000, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
  const options = { env: { ...env, PATCHBAY_SECRET: secret } };
  // It is read before it is served, since a server takes up the waiting run.
  const { runs, versions } = (await openWorkspace(dir, options)).runtime.store;

  const exported = [];
  for await (const record of runs.all()) exported.push(record);
  expect(exported).toEqual(records);
  const greetings = records.filter(({ tool }) => tool === 'greet').map(({ request, result, steps, ...rest }) => rest);
  expect((await runs.list({ tool: 'greet' })).runs).toEqual(greetings.toReversed());
  for (const run of (await runs.list({})).runs) expect(JSON.stringify(run).length).toBeLessThan(2000);
  expect(await versions.list('shop')).toMatchObject([{ version: 1 }]);

  const { runtime, url } = await serveWorkspace(dir, options);
  const { body } = await post(`${url}/s/shop/mcp`, toolCall('greet', { who: 'again' }), bearer(key ?? keys[kind]));
  expect(body.result.content[0].text).toBe('Hello, again');
  await runtime.durable.answerQuestion(waiting.id, 'ask', { action: 'accept', content: {} }, localIdentity());
  await expect
    .poll(async () => (await runs.get(waiting.id)).result?.content, { timeout: 10_000 })
    .toEqual([{ type: 'text', text: 'Refunded 42' }]);
}
