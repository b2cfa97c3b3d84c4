import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { type DatabaseImportOptions, importDatabase } from '../../src/authoring/importers/database/import-database.ts';
import { quoteName } from '../../src/workflow/connections/sql/sql-text.ts';
import { makeWorkspace, openWorkspace, writeFiles } from '../support/workspace.ts';
import { KINDS, type KindKey, openDatabase } from './open-database.ts';

const COUNTER = {
  sqlite: 'integer primary key',
  postgres: 'serial primary key',
  mysql: 'integer auto_increment primary key',
};

/** Imports a database made by these statements, and serves the result. */
export async function importAndOpen(
  dialect: KindKey,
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
  return {
    ...imported,
    db,
    dir: workspaceDir,
    yaml,
    tools,
    call: (tool: string, args = {}) => call(`shop/${tool}`, args),
  };
}

export function importsLikeEveryDatabase(dialect: KindKey, newAddress: () => Promise<string>) {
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
    expect(await page({ is_null: ['city'] })).toEqual([[3], null]);
    expect(await page({ is_null: ['city', 'credit'] })).toEqual([[], null]);
    expect((await call('list_people', { is_null: ['name'] })).record.error.code).toBe('invalid_arguments');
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
    expect((await call('update_people', { id: 1 })).text).toContain('nothing to change');
    expect((await call('delete_people', { id: 4 })).data).toEqual({ changes: 1 });
    expect((await call('delete_people', { id: 4 })).record.error.code).toBe('failed');
  });

  test('a decimal is stored with every place, or refused', async () => {
    const { call } = await open(['create table prices (id int primary key, price decimal(12, 2))'], {
      write: true,
    });
    expect((await call('insert_prices', { id: 1, price: 12345678.91 })).record.status).toBe('ok');
    for (const price of [1.234, '1.235', 1e-12]) {
      const { record } = await call('update_prices', { id: 1, price });
      expect(record.error?.code).toBe(dialect === 'sqlite' ? undefined : 'invalid_arguments');
      expect((await call('get_prices', { id: 1 })).data.price).toBe(record.error ? 12345678.91 : Number(price));
    }
  });

  test('any table or column name imports', async () => {
    const table = '订单 "x" `y` ${{ 1+1 }} #: z';
    const columns = ['${{ env.KEY }}', 'limit', 'select', ':id ?', "it's\n-- new", '价格', '__proto__', 'a b', 'a_b'];
    const [key, ...others] = columns.map((name) => quoteName(name, KINDS[dialect].dialect));
    const create = `create table ${quoteName(table, KINDS[dialect].dialect)} (${key} bigint primary key, ${others.map((name) => `${name} text`)})`;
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

  test('an update assigns only the columns given, and an insert names only those', async () => {
    const { call, db } = await open(
      [`create table notes (id ${COUNTER[dialect]}, title varchar(9) default 'new', body text)`],
      { write: true },
    );
    expect((await call('insert_notes')).data).toEqual({ id: 1, title: 'new', body: null });
    expect((await call('insert_notes', { clear: ['title'] })).data).toEqual({ id: 2, title: null, body: null });
    // No statement that names this column can run any more.
    await db.write('alter table notes rename column title to heading');
    expect((await call('update_notes', { id: 1, body: 'b' })).data).toEqual({ changes: 1 });
    expect((await call('update_notes', { id: 2, clear: ['body'] })).data).toEqual({ changes: 1 });
    expect((await call('update_notes', { id: 1, title: 't' })).record.error.code).toBe('sql_error');
    expect(await db.read('select * from notes where id = 1')).toEqual([{ id: 1, heading: 'new', body: 'b' }]);
  });

  test('secret-looking columns are left out until they are let in', async () => {
    const statements = [
      'create table users (id integer primary key, name text, password_hash varchar(9) not null, ssn text, api_token text, token_count integer)',
      "insert into users values (1, 'Ann', 'hidden-1', 'hidden-2', 'hidden-3', 7)",
      'create table sessions (person integer, token varchar(9), primary key (person, token))',
    ];
    const { tools, yaml, notes, call } = await open(statements, { write: true });
    expect(Object.keys(tools)).toEqual(['list_sessions', 'list_users', 'get_users', 'update_users', 'delete_users']);
    expect(yaml).not.toMatch(/password_hash|ssn|api_token/);
    expect((await call('list_users')).data.rows).toEqual([{ id: 1, name: 'Ann', token_count: 7 }]);
    expect((await call('list_users', { search: 'hidden' })).data.rows).toEqual([]);
    expect(notes).toEqual([
      expect.stringMatching(/sessions.token, users.password_hash, users.ssn, users.api_token.*--allow-column/),
      expect.stringMatching(/no get, update or delete tool: sessions/),
      expect.stringMatching(/no insert tool: sessions, users/),
    ]);
    const allowed = await open(statements, { allowColumns: ['users.ssn'] });
    expect((await allowed.call('get_users', { id: 1 })).data).toEqual({
      id: 1,
      name: 'Ann',
      ssn: 'hidden-2',
      token_count: 7,
    });
    await expect(open(statements, { allowColumns: ['users.snn'] })).rejects.toThrow('Did you mean "users.ssn"?');
  });

  test('names in any script are spelt out, and kept as titles', async () => {
    const { tools, call } = await open([
      'create table 订单 (编号 integer primary key, 价格 integer, 架格 integer, jia_ge_2 integer, город text)',
      "insert into 订单 values (1, 2, 3, 4, 'Москва')",
      'create table заказы (id integer)',
    ]);
    expect(Object.keys(tools).sort()).toEqual(['get_ding_dan', 'list_ding_dan', 'list_zakazy']);
    expect(tools.list_ding_dan).toMatchObject({
      title: 'List 订单',
      input: { properties: { bian_hao: { title: '编号' }, jia_ge: { title: '价格' }, jia_ge_3: { title: '架格' } } },
    });
    const { rows } = (await call('list_ding_dan', { jia_ge: 2, jia_ge_3: 3, gorod: 'Москва', search: 'МОСК' })).data;
    expect(rows).toEqual([{ 编号: 1, 价格: 2, 架格: 3, jia_ge_2: 4, город: 'Москва' }]);
  });

  test('a JSON column filters by its whole value or a part, and a check is described', async () => {
    const { tools, call } = await open([
      "create table items (id integer primary key, doc json, size varchar(1) check (size in ('S', 'M')))",
      `insert into items (id, doc) values (1, '{"b": 1.5, "a": ["x", "y"]}'), (2, '{"a": ["x"]}'), (3, '"123"'), (4, '123')`,
    ]);
    const ids = async (args) => (await call('list_items', args)).data.rows.map(({ id }) => id);
    expect(await ids({ doc: { a: ['x', 'y'], b: 1.5 } })).toEqual([1]);
    expect(await ids({ doc_contains: { a: ['x'] } })).toEqual([1, 2]);
    expect([await ids({ doc: '123' }), await ids({ doc: 123 })]).toEqual([[3], [4]]);
    expect(tools.list_items.input.properties.size.description).toMatch(/'S'.*'M'/);
  });
}
