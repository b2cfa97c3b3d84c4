import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { listCallers } from '../../src/store/run-names.ts';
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

/** As an upgrade leaves it: many runs that the spans lack. They are stored by SQL, so nothing begins to add them. */
async function storeBehind() {
  const store = await Store.open(await newPlace());
  onTestFinished(() => store.close());
  const old = await save(store, ...Array.from({ length: 2000 }, () => ({ at: Date.now() - 1000, caller_id: 'old' })));
  await listCallers(store.db);
  await sql`
    with recursive copies (n) as (select 100 union all select n + 1 from copies where n < 111)
    insert into runs (id, server, tool, status, started_at, caller_id, head, body)
    select 'z' || n || id, server, 'tool' || (rowid % 500), status, started_at, 'new', head, body
    from copies cross join runs`.execute(store.db);
  const inSpans = async () => (await sql`select total(runs) as runs from run_spans`.execute(store.db)).rows[0].runs;
  return { store, old, inSpans };
}

test('a filter does not wait for spans that are far behind, and is right without them', async () => {
  const { store, old, inSpans } = await storeBehind();
  expect(await idsOf(store, { caller: 'old', status: 'ok' })).toEqual(old.toSorted().reverse());
  expect(await idsOf(store, { tool: 'tool7' })).toHaveLength(48);
  expect(await inSpans()).toBeLessThan(26_000);
  expect((await listCallers(store.db)).map(({ id }) => id).sort()).toEqual(['new', 'old']);
  expect(await inSpans()).toBe(26_000);
});

test('retention makes room in a store that is too full for its spans to grow', async () => {
  const { store } = await storeBehind();
  await sql`pragma max_page_count = 1`.execute(store.db);
  const removed = await applyRetention(store.backend, { ageMs: DAY, bytes: 1e5 }, never);
  expect(removed.get('old')).toBeGreaterThan(1000);
});
