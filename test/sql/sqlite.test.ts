import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, existsSync, mkdtempSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Sqlite from 'better-sqlite3';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import { packageFile } from '../../src/base/paths.ts';
import { behavesLikeEveryDatabase, withItems } from './every-database.ts';
import { servesTheShop } from './every-shop.ts';
import { openDatabase, SLOW, stop } from './open-database.ts';

const PATIENTLY = { timeout: 15_000 };
const folder = mkdtempSync(join(tmpdir(), 'patchbay-sqlite-'));
afterAll(() => rmSync(folder, { recursive: true }));

let files = 0;
const newPath = () => join(folder, `${++files}.db`);

async function open() {
  const path = newPath();
  return { ...(await withItems('sqlite', path)), path };
}

/** The ids of the processes that serve a file. */
const processesOf = (path) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'pid,args'], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(`child.js ${path} `))
    .map((line) => Number.parseInt(line, 10));

/** Another program that runs one query, and never closes the connection. */
function runElsewhere(path, text) {
  const url = (file) => JSON.stringify(pathToFileURL(packageFile(`dist/${file}.js`)));
  const program = `
    import { Cancellation } from ${url('base/cancellation')};
    import { SqliteDatabase } from ${url('workflow/connections/sqlite/sqlite-database')};
    const database = new SqliteDatabase(process.argv[1], { name: 'db', workspaceDir: '/', limits: { reply: 1000 } });
    await database.query({ text: process.argv[2], values: [], write: false }, new Cancellation());`;
  const child = spawn(process.execPath, ['--input-type=module', '-e', program, path, text], { stdio: 'inherit' });
  onTestFinished(() => void child.kill());
  return child;
}

function isBeingRead(path) {
  const other = new Sqlite(path, { timeout: 0 });
  try {
    other.exec('begin exclusive');
    return false;
  } catch {
    return true;
  } finally {
    other.close();
  }
}

behavesLikeEveryDatabase('sqlite', async () => newPath());
servesTheShop('sqlite', async () => newPath());

test('a read cannot set a pragma, attach a file or write one', async () => {
  const db = await open();
  const other = newPath();
  const attempts = [
    'pragma case_sensitive_like = on',
    'explain pragma case_sensitive_like = on',
    `attach '${other}' as other`,
    `vacuum into '${other}'`,
  ];
  for (const sql of attempts) await expect(db.read(sql)).rejects.toThrow('read-only');
  expect(existsSync(other)).toBe(false);
  expect(await db.ids("where name like 'ONE'")).toEqual([1]);
});

test('a missing file, or one that is no database, is named and left as it is', async () => {
  const path = newPath();
  const db = openDatabase('sqlite', path);
  await expect(db.read('select 1')).rejects.toThrow(`${path} of the connection "db" does not exist`);
  await expect(db.write('delete from items')).rejects.toThrow('does not exist');
  expect(existsSync(path)).toBe(false);
  writeFileSync(path, 'id,name\n1,one\n');
  await expect(db.read('select 1')).rejects.toThrow('file is not a database');
});

test.each([renameSync, copyFileSync])('a replaced file is picked up (%#)', async (replace) => {
  const [db, other] = [await open(), await open()];
  await db.write('delete from items where id = 1');
  await other.write('delete from items where id = 2');
  expect(await db.ids()).toEqual([2, 3]);
  replace(other.path, db.path);
  expect(await db.ids()).toEqual([1, 3]);
});

test("another program's change of schema shows in a query that was already prepared", async () => {
  const db = await open();
  const other = new Sqlite(db.path).exec('pragma journal_mode = wal');
  expect(await db.read('select * from items limit 1')).toEqual([{ id: 1, name: 'one' }]);
  other.exec('alter table items rename name to label');
  expect(await db.read('select * from items limit 1')).toEqual([{ id: 1, label: 'one' }]);
  other.close();
});

test('casefold matches any script in any case', async () => {
  expect(await (await open()).read("select casefold('ÉMILE Иван') as name")).toEqual([{ name: 'émile иван' }]);
});

test('a write stopped halfway is undone, even for a read', async () => {
  const db = await open();
  const cancellation = new Cancellation();
  const size = statSync(db.path).size;
  const endless =
    'with recursive n(i) as (select 4 union all select i + 1 from n) insert into items select i, hex(zeroblob(500)) from n';
  const writing = expect(db.write(endless, {}, cancellation)).rejects.toThrow('Stopped.');
  await expect.poll(() => statSync(db.path).size, { ...PATIENTLY, interval: 5 }).toBeGreaterThan(size);
  stop(cancellation);
  await writing;
  expect(await db.ids()).toEqual([1, 2, 3]);
});

test('cancelled slow reads are really stopped, however many there are', async () => {
  const db = await open();
  const cancellation = new Cancellation();
  const slow = Promise.allSettled([1, 2, 3, 4].map(() => db.read(SLOW.sqlite, {}, cancellation)));
  expect(await db.ids()).toEqual([1, 2, 3]);
  await expect.poll(() => isBeingRead(db.path), PATIENTLY).toBe(true);
  stop(cancellation);
  await slow;
  await expect.poll(() => isBeingRead(db.path), PATIENTLY).toBe(false);
});

test('a process that dies fails its read as transient, and is replaced', async () => {
  const db = await open();
  const slow = expect(db.read(SLOW.sqlite)).rejects.toMatchObject({ code: 'connection_failed', retry: 'transient' });
  await expect.poll(() => isBeingRead(db.path), PATIENTLY).toBe(true);
  for (const pid of processesOf(db.path)) process.kill(pid, 'SIGKILL');
  await slow;
  await vi.waitFor(async () => expect(await db.ids()).toEqual([1, 2, 3]), PATIENTLY);
});

test('its processes do not keep a finished program alive', async () => {
  const { path, database } = await open();
  await database.close();
  expect(await once(runElsewhere(path, 'select 1'), 'exit')).toEqual([0, null]);
  await expect.poll(() => processesOf(path), PATIENTLY).toEqual([]);
});

test('a process in an endless query does not outlive a killed program', async () => {
  const { path, database } = await open();
  await database.close();
  const program = runElsewhere(path, SLOW.sqlite);
  await expect.poll(() => isBeingRead(path), PATIENTLY).toBe(true);
  program.kill('SIGKILL');
  await expect.poll(() => processesOf(path), PATIENTLY).toEqual([]);
});

test('its processes get none of our secrets', async () => {
  vi.stubEnv('SHOP_TOKEN', 'marker-4471');
  vi.stubEnv('TZ', 'Asia/Tokyo');
  onTestFinished(() => void vi.unstubAllEnvs());
  const { path } = await open();
  const environment = execFileSync('ps', ['eww', String(processesOf(path)[0])], { encoding: 'utf8' });
  expect(environment).toContain('Asia/Tokyo');
  expect(environment).not.toContain('marker-4471');
});
