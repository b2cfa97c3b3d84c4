import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { afterAll, expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { findLiterals } from '../../src/authoring/importers/query/literals.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { postgresDialect } from '../../src/workflow/connections/postgres/dialect.ts';
import { openShop, promotesEverywhere, SALES, shopFile } from './every-promotion.ts';

const folder = mkdtempSync(join(tmpdir(), 'patchbay-promote-'));
afterAll(() => rmSync(folder, { recursive: true, force: true }));
const db = { sqlite: join(folder, 'shop.db') };
new Database(db.sqlite).exec(SALES.join(';')).close();
const BY_CITY = "select amount, city from sales where city = '北京' order by 1 limit 5";

promotesEverywhere(
  () => db,
  [[String.raw`select id from sales where "city" <> 'a\' and id < 3`, { city: 'a\\', max_id: 3 }]],
);

test.each([
  ['select distinct on (1) a from t group by 1, rollup(2) order by 2 desc, round(a, 3), 1', ['3']],
  [
    "select a - 1, -2, b * -.5e-3, t1.c2, x'00', uuid 'u', a::numeric(8, 2), tags[1], interval '1' day",
    ['1', '-2', '-.5e-3'],
  ],
  ['select sum(a) over (order by b rows between 2 preceding and 1 following) from t', []],
  ["select 1 from t where a in (b, 2) and c in ('x', 'y') and d like 'e' escape '!'", ['1', '2', "'x', 'y'", "'e'"]],
])('the literals of %s', (sql, expected) => {
  expect(findLiterals(sql, postgresDialect).map(({ start, end }) => sql.slice(start, end))).toEqual(expected);
});

test('the tool takes other values, checks their types, and leaves the rest of the file alone', async () => {
  const before = shopFile(db);
  const { run, promote, call, dir } = await openShop(before);
  const { runId } = await run(BY_CITY);
  await promote(runId);
  expect(readFileSync(join(dir, 'servers/shop.yaml'), 'utf8').startsWith(before)).toBe(true);
  expect((await call('shop/saved', { city: "O'Hare" })).data).toEqual([{ amount: -5.25, city: "O'Hare" }]);
  expect((await call('shop/saved', { city: '北京', limit: 'all' })).error.code).toBe('invalid_arguments');
  await expect(promote(runId)).rejects.toThrow('already has a tool "saved"');
  await expect(promote(runId, { name: 'a b' })).rejects.toThrow('cannot name a tool');
  const choose = (...chosen) => promote(runId, { name: 'other', arguments: chosen });
  await expect(choose({ literal: 3 })).rejects.toThrow('no literal 3');
  await expect(choose({ literal: 1, name: 'a' }, { literal: 2, name: 'a' })).rejects.toThrow('values differ');
});

test('a record that failed, is shortened or is masked is refused', async () => {
  const files = { 'patchbay.yaml': 'limits: { recordValue: 2KB }' };
  const { run, promote, call } = await openShop(shopFile(db, { sensitive: ['who'] }), files);
  await expect(promote((await run('select nothing')).runId)).rejects.toThrow('did not succeed');
  await expect(promote((await run("select printf('%.*c', 9000, 'x')")).runId)).rejects.toThrow('only part');
  const masked = await call('shop/run_query', { sql: "select 'Grace'", who: 'Grace' });
  await expect(promote(masked.runId)).rejects.toThrow('masks part');
});

test('a literal that changes the rows when it is bound is refused', async () => {
  const { run, promote } = await openShop(shopFile(db));
  const { runId } = await run('select typeof(99999999999999999999) as t');
  await expect(promote(runId, { arguments: [{ literal: 1 }] })).rejects.toThrow('gave other rows');
});

test('an editor needs the connection, and nobody saves what has been hidden since', async () => {
  const { run, promote, runtime } = await openShop(shopFile(db));
  const { runId } = await run('select phone from sales where id = 1');
  const editor = { ...localIdentity(), role: 'editor' };
  await expect(promote(runId, {}, { identity: editor })).rejects.toThrow('Only an admin');
  await new Publisher(runtime).save('shop', shopFile({ ...db, hide: ['sales.phone'] }), { identity: localIdentity() });
  await expect(promote(runId)).rejects.toThrow(/Nothing was saved.*phone/);
});

test('on a shared SQLite connection an editor may save a tool, unless it would be free of "hide"', async () => {
  const files = { 'patchbay.yaml': 'editors: { connections: [shop/db] }' };
  const identity = { ...localIdentity(), role: 'editor' };
  const open = await openShop(shopFile(db), files);
  expect((await open.promote((await open.run(BY_CITY)).runId, {}, { identity })).tool).toBe('saved');
  const hiding = await openShop(shopFile({ ...db, hide: ['sales.phone'] }), files);
  await expect(hiding.promote((await hiding.run(BY_CITY)).runId, {}, { identity })).rejects.toThrow(
    /Only an admin.*"hide"/,
  );
});

test("the new tool keeps the old one's guards, and its test hides sensitive fields", async () => {
  const rules = { toolRules: { 'run_*': { allow: { groups: ['sales'] } } } };
  const { run, promote, call, testResults } = await openShop(shopFile(db, { sensitive: ['phone'] }, rules));
  const member = (groups) => ({ identity: { role: 'caller', caller: { ...localIdentity().caller, groups } } });
  const { runId } = await run('select phone from sales where id = 1', member(['sales']));
  const saved = await promote(runId);
  expect(saved.test.source).not.toContain('7777');
  expect(saved.notes.join()).not.toContain('now differ');
  expect((await call('shop/saved', { id: 1 }, member(['sales']))).data).toEqual([{ phone: '7777' }]);
  expect((await call('shop/saved', { id: 1 }, member([]))).status).toBe('error');
  expect(await testResults()).toEqual(['passed']);
});

test("a query that varies is saved with the record's rows, and a replica is given its test", async () => {
  const { run, promote, dir } = await openShop(shopFile(db));
  const { runId, record } = await run('select hex(randomblob(9)) as n from sales where id = 1');
  const saved = await promote(runId, {}, { keepsTests: false });
  expect(saved.test.source).toContain(record.steps[0].output.rows[0][0]);
  expect(saved.notes.join()).toMatch(/other rows each time.*no tests folder/);
  expect(existsSync(join(dir, 'tests'))).toBe(false);
});
