import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { localIdentity } from '../../src/access/identity.ts';
import { withoutCredentials } from '../../src/authoring/publish/clear-credentials.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { defineConnection, definePlugin, defineStep } from '../../src/index.ts';
import { Runtime } from '../../src/runtime/runtime.ts';
import { makeWorkspace } from '../support/workspace.ts';

const anything = z.json().optional();
const door = z.object({ pin: z.string().meta({ field: 'secret' }).optional() });
const safe = defineConnection({
  name: 'safe',
  summary: 'A safe.',
  settings: z.object({ safe: z.string(), lock: anything, doors: z.array(door).optional() }),
  credentials: { 'lock.combination': 'secret' },
  open: () => ({}),
});
const page = defineStep({
  name: 'page',
  summary: 'Pages someone.',
  settings: z.object({ apiKey: anything, knock: anything, filter: anything, metadata: anything }),
  credentials: { knock: 'secret', filter: 'none', metadata: 'headers' },
  run: () => null,
});

const SECRET = 'k3yAbc1234k3yAbc1234';
const withStep = (step) => `connections: { db: { sqlite: ./a.db } }\ntools: { t: { steps: [${step}] } }`;

test('a credential in clear is refused and hidden in any kind, by its name or because the kind says so', async () => {
  const plugins = [definePlugin({ steps: [page], connections: [safe] })];
  const runtime = await Runtime.open({ dir: makeWorkspace(), env: {}, plugins, log: { level: 'silent' } });
  onTestFinished(() => runtime.close());
  // Each text is only saved or refused, and never run.
  const save = (source) => new Publisher(runtime).save('s', source, { identity: localIdentity() });
  for (const source of [
    `connections: { s: { safe: hall, lock: { combination: ${SECRET} } } }`,
    `connections: { s: { safe: hall, doors: [{ pin: ${SECRET} }] } }`,
    withStep(`page: { apiKey: ${SECRET} }`),
    withStep(`page: { knock: [${SECRET}] }`),
    withStep(`each: { in: [1], steps: [page: { metadata: { x-who: ${SECRET} } }] }`),
    withStep(`http: { url: "https://a.invalid", method: POST, form: { client_secret: ${SECRET} } }`),
    withStep(
      `transaction: { connection: db, steps: [sql: { connection: db, query: "select :token", params: { token: ${SECRET} } }] }`,
    ),
  ]) {
    await expect(save(source), source).rejects.toThrow('holds a credential');
    expect(withoutCredentials(source, runtime.plugins.kinds)).not.toContain(SECRET);
  }
  await save(withStep(`page: { filter: { token: ${SECRET} }, knock: "\${{ args.knock }}" }`));
  expect(runtime.catalog.servers.has('s')).toBe(true);
});
