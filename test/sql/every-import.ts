import { expect, test } from 'vitest';
import { parse } from 'yaml';
import type { Dialect } from '../../src/connections/sql/sql-database.ts';
import { type DatabaseImportOptions, importDatabase } from '../../src/importers/database/import-database.ts';
import { quoteName } from '../../src/importers/database/sql-text.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';
import { openDatabase } from './open-database.ts';

const COUNTER = {
  sqlite: 'integer primary key',
  postgres: 'serial primary key',
  mysql: 'integer auto_increment primary key',
};

/** Imports a database made by these statements, and serves the result. */
export async function importAndOpen(
  dialect: Dialect,
  source: string,
  statements: string[],
  options: Partial<DatabaseImportOptions> = {},
) {
  const db = openDatabase(dialect, source);
  for (const statement of statements) await db.write(statement);
  const workspaceDir = makeWorkspace();
  const imported = await importDatabase({ source, id: 'shop', workspaceDir, ...options });
  const yaml = imported.servers[0]?.source ?? '';
  writeFiles(workspaceDir, { 'servers/shop.yaml': yaml });
  const { call, problems } = await openWorkspace(workspaceDir, { env: imported.secrets });
  expect(problems()).toEqual([]);
  const { tools } = parse(yaml);
  return { ...imported, yaml, tools, call: (tool: string, args = {}) => call(`shop/${tool}`, args) };
}

export function importsLikeEveryDatabase(dialect: Dialect, newAddress: () => Promise<string>) {
  const open = async (statements: string[], options?) =>
    importAndOpen(dialect, await newAddress(), statements, options);
  const shop = [
    `create table people (id ${COUNTER[dialect]}, name varchar(50) not null, city varchar(50), credit decimal(6, 2) default 0)`,
    "insert into people (name, city) values ('Ann', 'Oslo'), ('Bo 100%', 'Oslo'), ('Cy', null)",
    'create table visits (person integer, day date, primary key (person, day), foreign key (person) references people (id))',
    "insert into visits values (1, '2024-03-10')",
    'create view cities as select city, count(*) as people from people where city is not null group by city',
  ];

  test('imported tools list, filter, page and get, and none writes', async () => {
    const { tools, call, yaml, secrets } = await open(shop);
    expect(Object.keys(tools)).toEqual(['list_cities', 'list_people', 'get_people', 'list_visits', 'get_visits']);
    expect(tools.list_visits.input.properties.person.description).toContain('refers to people');
    expect(yaml).not.toMatch(/write:|throwaway/);
    expect(Object.keys(secrets)).toEqual(dialect === 'sqlite' ? [] : ['DATABASE_URL_SHOP']);

    const page = async (args) => {
      const { rows, nextOffset } = (await call('list_people', args)).data;
      return [rows.map(({ id }) => id), nextOffset];
    };
    expect(await page({ limit: 2 })).toEqual([[1, 2], 2]);
    expect(await page({ limit: 1, offset: 2 })).toEqual([[3], null]);
    expect(await page({ city: 'Oslo' })).toEqual([[1, 2], null]);
    expect(await page({ city: 'Oslo', search: 'aNN' })).toEqual([[1], null]);
    expect(await page({ search: '%' })).toEqual([[2], null]);
    expect((await call('list_people', { citty: 'Oslo' })).record.error.code).toBe('invalid_arguments');
    expect((await call('list_cities', { people: 2 })).data.rows).toEqual([{ city: 'Oslo', people: 2 }]);
    expect((await call('get_visits', { person: 1, day: '2024-03-10' })).data).toEqual({ person: 1, day: '2024-03-10' });
    expect((await call('get_people', { id: 9 })).text).toContain('No row of people has id 9.');
  });

  test('imported write tools keep defaults and the columns left out', async () => {
    const { call } = await open(shop, { write: true });
    expect((await call('insert_people', { name: 'Di' })).data).toEqual({ id: 4, name: 'Di', city: null, credit: 0 });
    expect((await call('insert_people', { name: 'Ed', credit: 1.5 })).data.credit).toBe(1.5);
    await call('update_people', { id: 1, credit: 2.25 });
    expect((await call('get_people', { id: 1 })).data).toEqual({ id: 1, name: 'Ann', city: 'Oslo', credit: 2.25 });
    await call('update_people', { id: 1, clear: ['city'] });
    expect((await call('get_people', { id: 1 })).data.city).toBeNull();
    expect((await call('update_people', { id: 1 })).data).toEqual({ changes: 1 });
    expect((await call('delete_people', { id: 4 })).data).toEqual({ changes: 1 });
    expect((await call('delete_people', { id: 4 })).record.error.code).toBe('failed');
  });

  test('any table or column name imports', async () => {
    const table = '订单 "x" `y` ${{ 1+1 }} #: z';
    const columns = ['${{ env.KEY }}', 'limit', 'select', ':id ?', "it's\n-- new", '价格', '__proto__', 'a b', 'a_b'];
    const [key, ...others] = columns.map((name) => quoteName(name, dialect));
    const create = `create table ${quoteName(table, dialect)} (${key} bigint primary key, ${others.map((name) => `${name} text`)})`;
    const { tools, call } = await open([create], { write: true });
    const [list, get, insert] = Object.keys(tools);
    const names = Object.keys(tools[insert].input.properties);
    const values = ['9007199254740993', ...others.map((_, index) => `value ${index}`)];
    const args = Object.fromEntries(names.map((name, index) => [name, values[index]]));
    const row = JSON.stringify(Object.fromEntries(columns.map((name, index) => [name, values[index]])));
    expect(names.join('')).toMatch(/^\w+$/);
    expect(tools[list].description).toContain(table);
    expect((await call(insert, args)).record.status).toBe('ok');
    expect((await call(list, args)).text).toBe(`{"rows":[${row}],"nextOffset":null}`);
    expect((await call(get, { [names[0]]: values[0] })).text).toBe(row);
    expect((await call(get, { [names[0]]: 1 })).text).toContain(`No row of ${table} has ${columns[0]} 1.`);
  });
}
