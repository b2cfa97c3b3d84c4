import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rotateSecret } from '../../src/runtime/operations/rotate-secret.ts';
import { serviceGrants } from '../../src/services/oauth/grant-store.ts';
import { tablesOf } from '../../src/store/copy-tables.ts';
import { SEALED_COLUMNS } from '../../src/store/sealed-columns.ts';
import { runCli, serveWorkspace } from '../support/serve.ts';
import { keyHolder, serveOwn } from './own-api.ts';

/** Leaves a credential, a service's grant and a waiting run in the store. */
async function inUse() {
  const served = await serveOwn();
  await served.ann.paste(served.api.issue('ann'));
  await serviceGrants('up', 'http://up.test', served.runtime).change(async (grant) =>
    Object.assign(grant, { lacksScope: true }),
  );
  const { run } = (await served.ann.call('asking'))._meta['patchbay/pending'];
  async function expectWhole(env) {
    const { url, runtime } = await serveWorkspace(served.dir, { env });
    const ann = keyHolder(url, served.ann.key);
    expect((await ann.call('whoami')).data.name).toBe('ann');
    expect(await serviceGrants('up', 'http://up.test', runtime).read()).toEqual({ lacksScope: true });
    const [{ questions }] = await runtime.durable.listApprovals();
    await ann.api('POST', `/api/approvals/${run}`, { key: questions[0].key, action: 'accept' });
    await expect.poll(async () => (await runtime.store.runs.get(run)).status, { timeout: 10_000 }).toBe('ok');
  }
  return { ...served, expectWhole, secret: () => readFileSync(join(served.dir, '.patchbay/secret'), 'utf8') };
}

test('a generated secret is replaced by one command, once Patchbay has stopped', async () => {
  const { dir, runtime, secret, expectWhole } = await inUse();
  const old = secret();
  const rotate = () => runCli(['secret', 'rotate', '--dir', dir]);
  expect((await rotate()).stderr).toContain('Stop it, then rotate.');
  await runtime.close();
  expect(await rotate()).toMatchObject({ code: 0, stdout: expect.stringContaining('.patchbay/secret') });
  expect([secret() === old, existsSync(join(dir, '.patchbay/secret.next'))]).toEqual([false, false]);
  await expectWhole({});
});

test('a running process that holds both secrets follows the rotation, and a wrong old secret destroys nothing', async () => {
  const { api, bob, dir, runtime, secret, expectWhole } = await inUse();
  await runtime.close();
  const env = { PATCHBAY_SECRET: 'the-new-secret', PATCHBAY_PREVIOUS_SECRET: secret() };
  await expect(rotateSecret(dir, { PATCHBAY_SECRET: 'the-new-secret' })).rejects.toThrow('PATCHBAY_PREVIOUS_SECRET');
  const both = await serveWorkspace(dir, { env });
  expect(both.runtime.keyring.current).toBe(secret());
  const wrong = await rotateSecret(dir, { ...env, PATCHBAY_PREVIOUS_SECRET: 'not-the-old-one' });
  expect([wrong.resealed, wrong.unreadable > 3]).toEqual([0, true]);
  expect(await rotateSecret(dir, env)).toMatchObject({ resealed: wrong.unreadable, unreadable: 0 });
  await keyHolder(both.url, bob.key).paste(api.issue('bob'));
  await both.runtime.close();
  await expectWhole({ PATCHBAY_SECRET: 'the-new-secret' });
  const after = await serveWorkspace(dir, { env: { PATCHBAY_SECRET: 'the-new-secret' } });
  expect((await keyHolder(after.url, bob.key).call('whoami')).data.name).toBe('bob');
});

test('every column that holds a sealed value is one that a rotation visits', async () => {
  const { db } = (await inUse()).runtime.store;
  const sealed = new Set();
  for (const { name } of await tablesOf(db)) {
    for (const row of await db.selectFrom(name).selectAll().execute())
      for (const column in row) if (String(row[column]).includes('eyJhbGciOiJkaXIi')) sealed.add(`${name}.${column}`);
  }
  expect(sealed.size).toBeGreaterThan(4);
  expect(SEALED_COLUMNS.map(({ table, column }) => `${table}.${column}`)).toEqual(expect.arrayContaining([...sealed]));
});
