import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { importDatabase } from '../../src/authoring/importers/database/import-database.ts';
import { makeWorkspace } from '../support/workspace.ts';
import { importAndOpen, importsLikeEveryDatabase } from './every-import.ts';
import { keepsEveryType } from './every-type.ts';
import { keepsOldImports } from './old-imports.ts';
import { openDatabase } from './open-database.ts';

const newPath = () => join(makeWorkspace(), 'shop.db');
const open = (statements, options?) => importAndOpen('sqlite', newPath(), statements, options);
const tables = (count) =>
  Array.from({ length: count }, (_, index) => `create table t${index} (id integer primary key)`);

importsLikeEveryDatabase('sqlite', async () => newPath());
keepsEveryType('sqlite', async () => newPath());
keepsOldImports('sqlite', async () => newPath());

test('more than 40 tools are searched, and a note says so', async () => {
  expect(await open(tables(20))).toMatchObject({ notes: [], yaml: expect.not.stringContaining('discovery') });
  const { notes, yaml } = await open(tables(21));
  expect(yaml).toContain('discovery: search');
  expect(notes).toEqual([expect.stringMatching(/42 tools.*discovery: search/)]);
});

test('tables can be chosen by pattern', async () => {
  const { tools } = await open(tables(11), { tables: ['T1*'] });
  expect(Object.keys(tools)).toEqual(['list_t1', 'get_t1', 'list_t10', 'get_t10']);
  await expect(open(['create table orders (id)'], { tables: ['ordres'] })).rejects.toThrow('Did you mean "orders"?');
});

test('a broken view is skipped with its reason, and tables whose tools would share a name both import', async () => {
  const made = [
    'create table OrderLines (a)',
    'create table order_lines (b)',
    'create view broken as select * from gone',
  ];
  const { tools, skipped, notes } = await open(made);
  expect(Object.keys(tools)).toEqual(['list_order_lines', 'list_order_lines_2']);
  expect(skipped).toEqual([{ what: 'broken', reason: expect.stringContaining('no such table') }]);
  expect(notes).toEqual([expect.stringContaining('no primary key')]);
});

test('a binary key and a key too long for JSON find their rows', async () => {
  const { call } = await open([
    'create table files (hash blob primary key)',
    "insert into files values (x'00ff')",
    'create table posts (id integer primary key)',
    'insert into posts values (9007199254740993)',
  ]);
  for (const table of ['files', 'posts']) {
    const [row] = (await call(`list_${table}`)).data.rows;
    expect((await call(`get_${table}`, row)).data).toEqual(row);
  }
});

test('a file in the workspace is named from there', async () => {
  const workspaceDir = makeWorkspace({ 'data/shop.db': '' });
  const source = join(workspaceDir, 'data/shop.db');
  await openDatabase('sqlite', source).write('create table items (id)');
  const { servers } = await importDatabase({ source, id: 'shop', workspaceDir });
  expect(servers[0].source).toContain('sqlite: ./data/shop.db');
});

test.each([
  ['missing.db', 'does not exist'],
  ['dump.sql', 'file is not a database'],
  ['empty.db', 'no table or view'],
  ['mongodb://127.0.0.1/shop', 'A mongodb:// URL cannot be imported'],
])('%s is refused with its cause', async (source, cause) => {
  const workspaceDir = makeWorkspace({ 'dump.sql': 'create table items (id);', 'empty.db': '' });
  await expect(importDatabase({ source, id: 'shop', workspaceDir })).rejects.toThrow(cause);
  expect(existsSync(join(workspaceDir, 'missing.db'))).toBe(false);
});

test("values that do not fit their column's type can be filtered by too", async () => {
  const { call } = await open([
    'create table mixed (id integer primary key, n integer, doc json, anything)',
    "insert into mixed values (1, '', 'not json', x'00ff'), (2, 1.5, '[1]', 9007199254740993), (3, 7, '{}', 'a')",
  ]);
  for (const { id, ...values } of JSON.parse((await call('list_mixed')).text).rows) {
    for (const [name, value] of Object.entries(values))
      expect((await call('list_mixed', { [name]: value })).data.rows, name).toMatchObject([{ id }]);
  }
});

test('a number that SQLite would round is refused', async () => {
  const { call } = await open(['create table amounts (n numeric(30, 0))'], { write: true });
  expect((await call('insert_amounts', { n: '12345678901234567891' })).text).toContain('SQLite would round');
});

test('an update fires no trigger of a column that was not given', async () => {
  const statements = [
    'create table staff (id integer primary key, name text, salary integer)',
    'create table raises (person integer)',
    'create trigger raised after update of salary on staff begin insert into raises values (new.id); end',
    "insert into staff values (1, 'Ann', 1), (2, 'Bo', 1)",
  ];
  const { call, db } = await open(statements, { write: true });
  await call('update_staff', { id: 1, name: 'Anna' });
  await call('update_staff', { id: 2, salary: 2 });
  expect(await db.read('select person from raises')).toEqual([{ person: 2 }]);
});
