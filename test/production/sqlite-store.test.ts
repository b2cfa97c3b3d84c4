import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { openSqliteBackend } from '../../src/store/sqlite-backend.ts';
import { Store } from '../../src/store/store.ts';
import { applyRetention } from '../../src/store/upkeep.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { everyRecord } from './every-record.ts';
import { DAY, everyStore, idsOf, never, save } from './every-store.ts';

async function newPlace() {
  const dir = makeWorkspace();
  return () => openSqliteBackend(dir);
}

everyStore(newPlace);
everyRecord(newPlace);

test('shares are still measured rightly after a flood has used up a billion row numbers', async () => {
  const store = await Store.open(await newPlace());
  onTestFinished(() => store.close());
  const fill = (caller_id, length) =>
    save(store, ...Array.from({ length }, () => ({ caller_id, result: 'x'.repeat(500) })));
  await fill('key:ann', 12_000);
  await fill('anonymous', 30_000);
  await sql`update runs set rowid = rowid + 1000000000 where caller_id = 'anonymous'`.execute(store.db);
  const removed = await applyRetention(store.backend, { ageMs: DAY, bytes: 15e6 }, never);
  expect([...removed.keys()]).toEqual(['anonymous']);
  expect(await idsOf(store, { caller: 'key:ann' })).toHaveLength(12_000);
  expect((await store.backend.sizes.atMost()) / 15e6).toBeCloseTo(1, 0.6);
});
