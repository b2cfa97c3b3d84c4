import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { sql } from 'kysely';
import { expect, onTestFinished, test, vi } from 'vitest';
import { migrations } from '../../src/store/migrations/all.ts';
import { Store } from '../../src/store/store.ts';
import { applyRetention, recoverRuns } from '../../src/store/upkeep.ts';

export const DAY = 86_400_000;
export const never = () => false;

export function runRow(store, { at = Date.now(), result = null, ...fields } = {}) {
  return {
    id: store.runIds.next(at),
    server: 'shop',
    tool: 'find',
    status: 'ok',
    started_at: at,
    duration_ms: 1.5,
    caller_id: 'key:1',
    parent: null,
    conversation: null,
    owner: null,
    head: JSON.stringify({ version: 1, caller: { id: 'key:1' }, client: { via: 'http' }, error: null }),
    body: JSON.stringify({ request: {}, result, steps: [] }),
    ...fields,
  };
}

export async function save(store, ...runs) {
  const rows = runs.map((fields) => runRow(store, fields));
  await Promise.all(rows.map((row) => store.writer.save(row)));
  return rows.map((row) => row.id);
}

export async function idsOf(store, filter = {}, pageSize = 200) {
  const ids = [];
  for await (const { id } of store.runs.summaries(filter, pageSize)) ids.push(id);
  return ids;
}

/** `newPlace` makes an empty place for a store, and gives the function that opens a backend on it. */
export function everyStore(newPlace) {
  async function place() {
    const openBackend = await newPlace();
    const open = async () => {
      const store = await Store.open(openBackend);
      onTestFinished(() => store.close());
      return store;
    };
    return { open, openBackend };
  }
  const openStore = async () => (await place()).open();

  test('a record comes back as it was saved, and a later row replaces it', async () => {
    const store = await openStore();
    const result = { text: 'nul \0, 查天气, 😀 and a lone \ud800', long: 'x'.repeat(3e6) };
    const row = runRow(store, { status: 'running', duration_ms: null, tool: 'a\0b' });
    await store.writer.save(row);
    expect(await store.runs.get(row.id)).toMatchObject({ status: 'running', durationMs: null });
    await store.writer.save({ ...runRow(store, { result }), id: row.id });
    const startedAt = new Date(row.started_at).toISOString();
    expect(await store.runs.get(row.id)).toMatchObject({ status: 'ok', durationMs: 1.5, startedAt, result });
    expect(await idsOf(store, { tool: 'a\0b' })).toEqual([row.id]);
    expect(await store.runs.get('no\0such')).toBeUndefined();
  });

  test('a filter finds every match, after retention too', async () => {
    const store = await openStore();
    const pick = (...values) => fc.constantFrom(...values);
    const lane = {
      server: pick('a', 'a', 'a', 'b'),
      tool: pick('x', 'x', 'y'),
      status: pick('ok', 'ok', 'ok', 'error'),
    };
    const run = fc.record({ ...lane, caller_id: pick('k', 'k', 'k', 'l'), gap: pick(0, 0, 0, 1, 7, 200) });
    const start = Date.now() - DAY;
    let at = start;
    const rows = fc.sample(run, { seed: 36, numRuns: 600 }).map(({ gap, ...fields }) => {
      at += gap;
      return runRow(store, { at, ...fields });
    });
    // Runs end, and so are saved, in another order than they began.
    for (let from = 0; from < rows.length; from += 25) {
      await Promise.all(
        rows
          .slice(from, from + 25)
          .reverse()
          .map((row) => store.writer.save(row)),
      );
    }

    const time = fc.integer({ min: start, max: at });
    const filters = fc.record(
      { ...lane, caller: pick('k', 'l', 'nobody'), since: time, until: time },
      { requiredKeys: [] },
    );
    const agrees = (kept) => async (filter, pageSize) => {
      const { server, tool, status, caller, since = 0, until = at } = filter;
      const wanted = Object.entries({ server, tool, status, caller_id: caller }).filter(([, value]) => value);
      const fits = (row) =>
        wanted.every(([key, value]) => row[key] === value) && row.started_at >= since && row.started_at <= until;
      expect(await idsOf(store, filter, pageSize)).toEqual(
        kept
          .filter(fits)
          .map((row) => row.id)
          .reverse(),
      );
    };
    await fc.assert(fc.asyncProperty(filters, pick(7, 50), agrees(rows)), { seed: 36, numRuns: 60 });

    const cut = rows.find((row, index) => index > 200 && row.started_at > rows[index - 1].started_at);
    const clock = vi.spyOn(Date, 'now').mockReturnValue(cut.started_at + DAY);
    await applyRetention(store.backend, { ageMs: DAY, bytes: 1e12 }, never).finally(() => clock.mockRestore());
    await fc.assert(fc.asyncProperty(filters, pick(50), agrees(rows.slice(rows.indexOf(cut)))), {
      seed: 37,
      numRuns: 30,
    });
  });

  test('the last row of a run wins, however the saves fall into commits', async () => {
    const store = await openStore();
    const rows = Array.from({ length: 40 }, () => runRow(store));
    const saves = [];
    for (let round = 1; round <= 30; round++) {
      for (const row of rows) saves.push(store.writer.save({ ...row, duration_ms: round }));
      await new Promise(setImmediate);
    }
    await Promise.all(saves);
    expect((await store.runs.list({})).runs.map((run) => run.durationMs)).toEqual(rows.map(() => 30));
  });

  test('stores that open together migrate once', async () => {
    const { open, openBackend } = await place();
    // Connections of one process to one SQLite file would block each other, so processes race in the test of `serve`.
    const probe = await openBackend();
    await probe.close();
    const stores = probe.kind === 'sqlite' ? [await open(), await open()] : await Promise.all([open(), open(), open()]);
    for (const store of stores)
      expect(await store.db.selectFrom('migrations').selectAll().execute()).toHaveLength(migrations.length);
  });

  test('a store from a newer release is refused, untouched', async () => {
    const { open } = await place();
    const store = await open();
    const [id] = await save(store, { status: 'running', owner: 'gone' });
    await store.db.insertInto('migrations').values({ name: 'from-the-future' }).execute();
    await store.db.deleteFrom('migrations').where('name', '=', 'conversations').execute();
    await expect(open()).rejects.toThrow(/newer release.*from-the-future.*left as it is/);
    expect((await store.runs.get(id)).status).toBe('running');
    expect(await store.db.selectFrom('migrations').selectAll().execute()).toHaveLength(migrations.length);
  });

  test("only a dead process's runs are recovered", async () => {
    const { open } = await place();
    const [first, living, leaving] = [await open(), await open(), await open()];
    const running = (store) => ({ status: 'running', owner: store.backend.processTag });
    const others = [{ status: 'waiting' }, { status: 'running' }];
    const ids = await save(first, running(first), running(living), running(leaving), ...others);
    await leaving.close();
    await recoverRuns(first.backend);
    const records = await Promise.all(ids.map((id) => first.runs.get(id)));
    expect(records.map((run) => run.status)).toEqual(['running', 'running', 'interrupted', 'waiting', 'running']);
    expect(records[2].error.code).toBe('interrupted');
  });

  test('retention removes old runs, but no unfinished one', async () => {
    const store = await openStore();
    const at = Date.now() - 31 * DAY;
    const unfinished = await save(store, { at, status: 'running' }, { at, status: 'waiting' });
    await save(store, ...Array.from({ length: 600 }, () => ({ at, status: 'error' })));
    const recent = await save(store, { at: Date.now() - 29 * DAY }, {});
    await applyRetention(store.backend, { ageMs: 30 * DAY, bytes: 2 ** 30 }, never);
    expect(await idsOf(store)).toEqual([...unfinished, ...recent].reverse());
  });

  test.each([
    ['small', 1500, 8000],
    ['large', 200_000, 60],
  ])('past the size, the oldest %s records go until the rest fit, and no more', async (_name, size, count) => {
    const store = await openStore();
    const at = Date.now() - 60_000;
    const runs = Array.from({ length: count }, () => ({ at, result: randomBytes(size / 2).toString('hex') }));
    const ids = await save(store, ...runs);
    const bytes = (size * count) / 2;
    for (let round = 0; round < 3; round++) await applyRetention(store.backend, { ageMs: DAY, bytes }, never);
    const left = (await idsOf(store)).reverse();
    expect(left).toEqual(ids.slice(-left.length));
    expect(left.length / count).toBeGreaterThan(0.3);
    expect(left.length / count).toBeLessThanOrEqual(0.5);
    expect(await applyRetention(store.backend, { ageMs: DAY, bytes: bytes * 1.05 }, never)).toEqual(new Map());
  });

  test('each filter finds its runs, newest first', async () => {
    const store = await openStore();
    const at = Date.now() - 10_000;
    const [a, b, c, d] = await save(
      store,
      { at, result: 'École 100%_done' },
      { at: at + 1000, server: 'crm', status: 'error', caller_id: 'key:2' },
      { at: at + 2000, tool: 'add', parent: 'p', result: '100 percent' },
      { at: at + 3000, server: 'crm', tool: 'add', conversation: 'c' },
    );
    const cases = [
      [{}, [d, c, b, a]],
      [{ server: 'crm' }, [d, b]],
      [{ server: 'crm', tool: 'add' }, [d]],
      [{ status: 'error' }, [b]],
      [{ status: 'ok' }, [d, c, a]],
      [{ caller: 'key:2' }, [b]],
      [{ parent: 'p' }, [c]],
      [{ conversation: 'c' }, [d]],
      [{ since: at + 1000, until: at + 2000 }, [c, b]],
      [{ search: 'ÉCOLE' }, [a]],
      [{ search: '100%_' }, [a]],
      [{ search: b }, [b]],
      [{ search: 'absent' }, []],
    ];
    for (const [filter, ids] of cases) expect(await idsOf(store, filter), JSON.stringify(filter)).toEqual(ids);
  });

  test('pages hold every match once, in the order of the ids', async () => {
    const store = await openStore();
    const runs = Array.from({ length: 5000 }, (_, n) => ({ tool: n % 700 ? 'find' : 'rare', result: `n${n % 700}.` }));
    const ids = await save(store, ...runs);
    const rare = ids.filter((_, n) => n % 700 === 0).reverse();
    expect(await idsOf(store, {}, 333)).toEqual(ids.toReversed());
    expect(await idsOf(store, { server: 'shop', tool: 'rare' }, 3)).toEqual(rare);
    expect(await idsOf(store, { search: 'n0.' }, 3)).toEqual(rare);
    const exported = [];
    for await (const { id } of store.runs.all()) exported.push(id);
    expect(exported).toEqual(ids);
  });

  test('text sorts by its bytes', async () => {
    const store = await openStore();
    const ids = ['B', 'a', 'aa', 'ab', 'ch', 'cz', 'd', 'z'];
    await save(store, ...ids.map((id) => ({ id })));
    expect((await idsOf(store)).reverse()).toEqual(ids);
    expect((await sql`select count(*) as runs from runs`.execute(store.db)).rows).toEqual([{ runs: 8 }]);
  });

  test('versions are numbered once for all processes, and a removed server has no last good one', async () => {
    const { open } = await place();
    const [one, other] = [await open(), await open()];
    expect(await other.versions.store('shop', 'a')).toBe(1);
    expect(await one.versions.store('shop', 'a', 'ann')).toBe(1);
    expect(await other.versions.store('shop', 'b', 'bob')).toBe(2);
    expect((await one.versions.list('shop')).map(({ author }) => author)).toEqual(['bob', 'ann']);
    await one.versions.keepOnly([]);
    expect(await other.versions.lastGood('shop')).toBeUndefined();
    expect(await other.versions.store('shop', 'b')).toBe(3);
  });

  test('the bus carries messages of any size to each process once, in order', async () => {
    const { open } = await place();
    const stores = [await open(), await open()];
    const heard = stores.map(() => []);
    for (const [at, store] of stores.entries()) store.bus.subscribe('a topic', (payload) => heard[at].push(payload));
    const sent = [1, { text: `\0${'é'.repeat(1e6)}` }, null, 'last'];
    for (const payload of sent) await stores[0].bus.publish('a topic', payload);
    await expect.poll(() => heard[1].length, { timeout: 10_000 }).toBe(sent.length);
    expect(heard).toEqual([sent, sent]);
  });
}
