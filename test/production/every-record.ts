import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { sql } from 'kysely';
import { expect, onTestFinished, test } from 'vitest';
import { parseJson, writeJson } from '../../src/base/exact-json.ts';
import { listCallers, listServers, listTools } from '../../src/store/run-names.ts';
import { Store } from '../../src/store/store.ts';
import { applyRetention } from '../../src/store/upkeep.ts';
import { DAY, idsOf, never, runRow, save } from './every-store.ts';

const MEGABYTE = 1e6;
const bodyWith = (argsJson) => `{"request":{"params":{"arguments":${argsJson}}},"result":null,"steps":[]}`;
const asAscii = (json) => json.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** How records are found, read and kept. `newPlace` is as for `everyStore`. */
export function everyRecord(newPlace) {
  async function openStore() {
    const store = await Store.open(await newPlace());
    onTestFinished(() => store.close());
    return store;
  }

  test('a search finds text in any case and script, however it was written or is shown', async () => {
    const store = await openStore();
    const cases = [
      ['{"who":"ÉMILE Zola"}', ['émile', 'Émile zola', 'e\u0301mile']],
      ['{"who":"Иванов"}', ['иванов', 'ИВАНОВ']],
      ['{"who":"\\u041f\\u0435\\u0442\\u0440\\u043E\\u0432"}', ['петров']],
      ['{"who":"ΟΔΥΣΣΕΥΣ"}', ['οδυσσευς', 'Οδυσ']],
      ['{"at":"Hauptstraße, İzmir"}', ['HAUPTSTRASSE', 'hauptstraße', 'izmir']],
      ['{"who":"Zoe\u0308 \\ud83d\\ude00"}', ['ZOË', '😀']],
      ['{"sku":"A-1","qty":2}', ['sku: "A-1"', '"sku": "A-1"', '"sku":"A-1"', 'sku: "A-1", qty: 2', ' qty: 2 ']],
      ['{ "sku" :\n "A-10" }', ['sku: "A-10"', '"sku":"A-10"', 'sku: A-10']],
      [JSON.stringify({ text: asAscii(JSON.stringify({ city: '北京' }, null, 2)) }), ['city: "北京"', '北京']],
      ['{"path":"C:\\\\new\\/dir","say":"two\\nlines"}', ['C:\\new/dir', 'C:\\\\new', 'two lines', 'two\\nlines']],
      ['{"id":9007199254740993}', ['id: 9007199254740993', 'id: "9007199254740993"']],
    ];
    const ids = await save(store, ...cases.map(([json]) => ({ body: bodyWith(json) })));
    for (const [at, [, searches]] of cases.entries())
      for (const search of searches) expect(await idsOf(store, { search }), search).toEqual([ids[at]]);
    const [named] = await save(store, { server: 'billing', called_on: 'front-desk' });
    for (const search of ['BILLING', 'billing/find', 'front-desk'])
      expect(await idsOf(store, { search })).toEqual([named]);
    for (const search of ['%', 'a_1', 'сидоров']) expect(await idsOf(store, { search })).toEqual([]);
  });

  test('a search finds any part of any text, in either case', async () => {
    const store = await openStore();
    const letter = fc.constantFrom(...'aZ9 "\\/\n:,{%_éÉßẞıİΣςжЖﬁǅ北한😀𐐀');
    const texts = fc.sample(fc.array(letter, { minLength: 3, maxLength: 8 }), { seed: 14, numRuns: 80 });
    for (const [at, letters] of texts.entries()) {
      const json = JSON.stringify({ text: letters.join('') });
      const [id] = await save(store, { body: bodyWith(at % 2 ? asAscii(json) : json) });
      const part = letters.slice(1).join('');
      for (const search of [part.toUpperCase(), part.toLowerCase()])
        expect(await idsOf(store, { search }), `${search} in ${json}`).toContain(id);
    }
  });

  test('times filter rightly after the clock has stepped back', async () => {
    const store = await openStore();
    const now = Date.now();
    const times = [now, now + 5, now - 60_000, now - 59_000, now, now + 5, now - DAY];
    const ids = await save(store, ...times.map((at) => ({ at })));
    expect(new Set(ids).size).toBe(times.length);
    for (const since of times) {
      for (const until of times) {
        const expected = ids.filter((_, at) => times[at] >= since && times[at] <= until);
        expect((await idsOf(store, { since, until })).sort()).toEqual(expected.sort());
      }
    }
  });

  test('filters and counts find all that is left, whichever rows SQL deletes', async () => {
    const store = await openStore();
    const pick = (...values) => fc.constantFrom(...values);
    const run = fc.record({
      server: pick('a', 'a', 'b'),
      called_on: pick(null, null, null, 'c'),
      status: pick('ok', 'ok', 'error', 'interrupted'),
    });
    const start = Date.now() - 10_000;
    let rows = fc
      .sample(run, { seed: 3, numRuns: 4500 })
      .map((fields, at) => runRow(store, { at: start + Math.floor(at / 4), ...fields }));
    await Promise.all(rows.map((row) => store.writer.save(row)));
    for (const deleted of ["status = 'ok' and started_at % 2 = 0", 'started_at % 3 = 0', "substr(id, 10, 2) = '00'"]) {
      const gone = await sql`delete from runs where ${sql.raw(deleted)} returning id`.execute(store.db);
      const goneIds = new Set(gone.rows.map(({ id }) => id));
      rows = rows.filter(({ id }) => !goneIds.has(id));
      for (const server of [undefined, 'a', 'c']) {
        for (const status of [undefined, ['error', 'interrupted'], ['ok', 'error']]) {
          const fits = (row) =>
            (!server || row.server === server || row.called_on === server) && (!status || status.includes(row.status));
          const expected = rows.filter(fits).map(({ id }) => id);
          expect((await idsOf(store, { server, status })).join()).toBe(expected.toReversed().join());
          const { count, more } = await store.runs.count({ server, status });
          expect(more ? count <= expected.length : count === expected.length).toBe(true);
        }
      }
    }
    expect(await listServers(store.db)).toEqual(['a', 'b', 'c']);
    expect(await listTools(store.db, 'c')).toEqual(['find']);
  }, 90_000);

  test('filters and names follow late runs, a stepping clock, and whatever SQL deletes, adds or renames', async () => {
    const store = await openStore();
    const run = (text) => sql.raw(text).execute(store.db);
    const start = Date.now() - DAY;
    const add = (count, at, fields) =>
      save(store, ...Array.from({ length: count }, (_, n) => ({ at: at(n), ...fields(n) })));
    const common = (n) => (n % 2 ? { server: 'a', caller_id: 'ann' } : { server: 'b', caller_id: 'bob', tool: 'add' });
    const rare = () => ({ server: 'b', caller_id: 'ann' });
    const changes = [
      () =>
        add(
          4200,
          (n) => start + n * 10,
          (n) => (n % 900 === 7 ? rare() : common(n)),
        ),
      () => add(5, (n) => start + 9000 * n - 500, rare),
      () =>
        add(
          1,
          () => start + 400 * DAY,
          () => ({ server: 'c', caller_id: 'cat' }),
        ),
      () => add(2100, (n) => start + 15_000 + (n % 7), common),
      () => add(3, () => start + 50_000, common),
      // SQLite gives the numbers of these rows to the next ones.
      () => run(`delete from runs where started_at = ${start + 50_000}`).then(() => add(2, () => start + 60_000, rare)),
      () => run("delete from runs where caller_id = 'cat' or started_at % 30 = 0"),
      () => run('vacuum').then(() => add(2, () => start + 3, rare)),
      () => run("update runs set caller_id = 'gone' where caller_id = 'ann' and server = 'b'"),
      () => run('delete from runs').then(() => add(2, () => start, rare)),
    ];
    const filters = [
      { caller: 'ann', server: 'b' },
      { caller: 'ann', tool: 'add' },
      { server: 'b', tool: 'find' },
    ];
    filters.push({ caller: 'gone' }, { server: 'c' }, { caller: 'ann', server: 'b', since: start + 9000 });
    for (const change of changes) {
      await change();
      const { rows } = await run('select id, server, tool, caller_id as caller, started_at from runs order by id desc');
      for (const { since = 0, ...values } of filters) {
        const fits = (row) => row.started_at >= since && Object.keys(values).every((key) => row[key] === values[key]);
        expect(await idsOf(store, { since, ...values }, 4)).toEqual(rows.filter(fits).map(({ id }) => id));
      }
      const bobs = rows.filter(({ caller }) => caller === 'bob');
      expect(await store.runs.count({ caller: 'bob' })).toEqual({ count: bobs.length, more: false });
      const callers = (await listCallers(store.db)).map(({ id }) => id);
      expect(callers.sort()).toEqual([...new Set(rows.map(({ caller }) => caller))].sort());
    }
  }, 90_000);

  test('filters follow runs that end long after they began, when two stores share the records', async () => {
    const place = await newPlace();
    const stores = [await Store.open(place), await Store.open(place)];
    onTestFinished(() => Promise.all(stores.map((store) => store.close())));
    const start = Date.now() - DAY;
    const common = [
      { status: 'error', tool: 'add' },
      { status: 'ok', called_on: 'desk', caller_id: 'bob' },
    ];
    const rows = Array.from({ length: 4400 }, (_, n) =>
      runRow(stores[n % 2], { at: start + n * 10, ...(n % 500 === 3 ? { status: 'running' } : common[n % 2]) }),
    );
    // It has a span to itself.
    rows.push(runRow(stores[0], { at: start + DAY / 2, status: 'running', called_on: 'desk' }));
    const unfinished = rows.filter(({ status }) => status === 'running');
    const saveAll = (store, some) => Promise.all(some.map((row) => store.writer.save({ ...row })));
    const become = (status, some) => some.map((row) => Object.assign(row, { status }));
    const changes = [
      () => saveAll(stores[0], rows.slice(0, 2000)).then(() => saveAll(stores[1], rows.slice(2000))),
      () => saveAll(stores[0], become('waiting', unfinished)),
      () => saveAll(stores[1], become('error', unfinished.slice(3))),
      () => saveAll(stores[0], become('ok', unfinished.slice(0, 3))),
      async () => {
        const ids = become('deleted', unfinished.slice(2, 5)).map(({ id }) => id);
        await stores[1].db.deleteFrom('runs').where('id', 'in', ids).execute();
      },
    ];
    const filters = [
      { status: 'error', tool: 'find' },
      { status: 'error', server: 'desk' },
      { status: 'ok', caller: 'key:1' },
      { status: 'waiting', server: 'shop' },
      { server: 'desk', caller: 'key:1' },
    ];
    for (const [at, change] of changes.entries()) {
      await change();
      for (const filter of filters) {
        const fits = ({ status, tool, server, called_on, caller_id }) =>
          status !== 'deleted' &&
          Object.values(filter).every((value) => [status, tool, server, called_on, caller_id].includes(value));
        const expected = rows.filter(fits).map(({ id }) => id);
        expect(await idsOf(stores[at % 2], filter, 4)).toEqual(expected.reverse());
      }
    }
  }, 90_000);

  test('a record keeps every digit', async () => {
    const store = await openStore();
    const args = '{"id":9007199254740993,"price":0.1234567890123456789,"far":1e400,"text":"9007199254740993"}';
    const [id] = await save(store, { body: bodyWith(args) });
    const record = await store.runs.get(id);
    expect(writeJson(record.request.params.arguments)).toBe(args);
    expect(record.argsPreview).toBe(args);
  });

  test.each([
    ['message', { error: { code: 'failed', message: '😀'.repeat(MEGABYTE), step: 'a' } }],
    ['details', { error: { code: 'failed', message: 'No.', details: { body: 'x'.repeat(MEGABYTE) } } }],
    ['client', { client: { via: 'http', name: 'x'.repeat(MEGABYTE) } }],
    ['claims', { caller: { id: 'key:1', claims: { id: parseJson('9007199254740993'), a: 'x'.repeat(9000) } } }],
  ])('a long %s stays out of a list, and whole in the record', async (_name, long) => {
    const store = await openStore();
    const head = writeJson({ ...JSON.parse(runRow(store).head), ...long });
    const [id] = await save(store, { head, body: bodyWith('{"a":1}') });
    const { runs } = await store.runs.list({});
    expect(JSON.stringify(runs).length).toBeLessThan(2000);
    expect(runs).toMatchObject([{ argsPreview: '{"a":1}', caller: { id: 'key:1' } }]);
    expect(await store.runs.get(id)).toMatchObject(long);
    expect((await store.db.selectFrom('runs').select('head').executeTakeFirst()).head.length).toBeLessThan(2000);
  });

  const fill = (store, caller_id, count, size) =>
    save(store, ...Array.from({ length: count }, () => ({ caller_id, result: randomBytes(size / 2).toString('hex') })));
  const keepWithin = (store, bytes) => applyRetention(store.backend, { ageMs: DAY, bytes }, never);

  test.each([
    ['anonymous', 12, MEGABYTE],
    ['anonymous', 6000, 1500],
    ['key:greedy', 12, MEGABYTE],
    ['key:greedy', 6000, 1500],
  ])("%s cannot push others' records out with %i of %i bytes", async (greedy, count, size) => {
    const store = await openStore();
    const quiet = [...(await fill(store, 'key:ann', 300, 1500)), ...(await fill(store, 'key:bob', 5, 100_000))];
    const flood = await fill(store, greedy, count, size);
    const removed = await keepWithin(store, 5 * MEGABYTE);
    const left = (await idsOf(store)).reverse();
    const kept = count - removed.get(greedy);
    expect(left).toEqual([...quiet, ...flood.slice(-kept)]);
    expect(kept * size).toBeGreaterThan(2 * MEGABYTE);
    expect(kept * size).toBeLessThan(4.2 * MEGABYTE);
  });

  test('strangers keep a share of a full store, and take nothing from the others for it', async () => {
    const store = await openStore();
    await fill(store, 'key:ann', 60, 100_000);
    await keepWithin(store, 4 * MEGABYTE);
    const before = await idsOf(store);
    await fill(store, 'anonymous', 40, 40_000);
    await keepWithin(store, 4 * MEGABYTE);
    expect(await idsOf(store, { caller: 'key:ann' })).toEqual(before);
    expect(await idsOf(store, { caller: 'anonymous' })).toHaveLength(4);
  });

  test('what else is in the store costs no record its place', async () => {
    const store = await openStore();
    const ids = await fill(store, 'key:ann', 50, 1000);
    await store.versions.store('shop', randomBytes(MEGABYTE).toString('hex'));
    await store.bus.publish('news', randomBytes(MEGABYTE).toString('hex'));
    expect(await keepWithin(store, MEGABYTE)).toEqual(new Map());
    expect(await idsOf(store)).toEqual(ids.toReversed());
  });
}
