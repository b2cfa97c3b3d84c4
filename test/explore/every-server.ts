import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { importDatabase } from '../../src/authoring/importers/database/import-database.ts';
import { saveImported } from '../../src/authoring/importers/save-imported.ts';
import { FolderWorkspace } from '../../src/runtime/workspace/folder-workspace.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';
import { exploresEveryDatabase, HIDE, SHOP } from './every-database.ts';
import { openExplored } from './open-explored.ts';

const planImport = (source, options = {}) =>
  importDatabase({ source, id: 'shop', workspaceDir: '.', explore: true, ...options });

/** The URL of a new reader. */
export async function readerOf(source, hide = []) {
  const { secrets, prepare } = await planImport(source, { hide, createReader: true });
  await prepare();
  return secrets.DATABASE_URL_SHOP;
}

/** What holds on every database server. Gives `state`, which has the server, the owner's URL and the reader's. */
export function exploresEveryServer(key, start, { setUp = [], listUsers, account, ...statements }) {
  const state = {};
  beforeAll(async () => {
    const server = await start();
    state.server = server;
    state.url = await server.createDatabase();
    state.run = (sql) => server.query(sql, state.url);
    for (const sql of [...SHOP, ...setUp]) await state.run(sql);
    state.connection = { [key]: await readerOf(state.url, HIDE), hide: HIDE };
  }, 120_000);
  afterAll(() => state.server?.close());

  exploresEveryDatabase(() => state, statements);

  test('a superuser gets the schema without what is hidden, and no query', async () => {
    const { query, describe } = await openExplored({ [key]: state.url, hide: HIDE });
    expect(await query('select 1')).toMatch(/is a superuser.*--create-reader/);
    const text = await describe({ tables: ['*'] });
    expect(text).toContain('customer_id');
    expect(text).not.toMatch(/phone|password|payroll|reach|proof|top_pay|7777/);
  });

  test.each(['payroll', 'customer', 'contacts', 'nested', 'logins'])(
    'a reader who is later granted %s is refused',
    async (name) => {
      const url = await readerOf(state.url, HIDE);
      const { query } = await openExplored({ [key]: url, hide: HIDE });
      expect(await query('select 1 as n')).toBe('n\n1\n');
      await state.run(`grant select on ${name} to ${account(new URL(url).username)}`);
      expect(await query(`select * from ${name}`)).toContain(`can read what is hidden (${name}`);
    },
  );

  test("a superuser's import prints statements that make a reader", async () => {
    const { message } = await planImport(state.url, { hide: HIDE }).catch((error) => error);
    expect(message).toMatch(/is a superuser.*--create-reader/);
    expect(message).not.toContain(new URL(state.url).password);
    for (const statement of message.match(/^.*;$/gm)) await state.run(statement);
    const url = message.split(' ').at(-1);
    expect((await planImport(url, { hide: HIDE })).secrets).toEqual({ DATABASE_URL_SHOP: url });
    await expect(planImport(url, { hide: ['orders'] })).rejects.toThrow('can read what is hidden (orders');
  });

  test('only a saved import makes a reader, and it keeps only that URL', async () => {
    const dir = makeWorkspace();
    const save = async () => {
      const imported = await planImport(state.url, { hide: HIDE, createReader: true });
      return saveImported({ workspace: new FolderWorkspace(dir, {}) }, imported, { identity: localIdentity() });
    };
    const before = (await state.run(listUsers)).length;
    await save();
    await expect(save()).rejects.toThrow('would replace');
    expect(await state.run(listUsers)).toHaveLength(before + 1);
    expect(readFileSync(join(dir, '.env'), 'utf8')).not.toContain(new URL(state.url).password);
    const { call } = await openWorkspace(dir);
    expect((await call('shop/run_query', { sql: 'select count(*) as n from orders' })).text).toBe('n\n4\n');
  });

  test('where nothing is hidden, a new table shows too', async () => {
    const url = await state.server.createDatabase();
    await state.server.query('create table first (n integer)', url);
    const { describe, query } = await openExplored({ [key]: await readerOf(url) });
    expect(await describe()).not.toContain('later');
    await state.server.query('create table later (n integer)', url);
    expect(await describe()).toContain('later');
    expect(await query('select * from later')).toBe('n\n');
  });

  test('a user that may write still cannot, even in a transaction that does', async () => {
    const url = await state.server.createDatabase();
    await state.server.query('create table log (n integer)', url);
    const writer = await readerOf(url);
    await state.server.query(`grant insert, update, delete on log to ${account(new URL(writer).username)}`, url);
    const steps = [
      { sql: { connection: 'db', write: true, query: 'insert into log values (1), (2)' } },
      { id: 'q', query: { connection: 'db', sql: '${{ args.sql }}', maxRows: 1 }, onError: 'continue' },
      { sql: { connection: 'db', write: true, query: 'insert into log select n + 2 from log' } },
    ];
    const tools = { both: { steps: [{ transaction: { connection: 'db', steps } }], result: '${{ steps.q }}' } };
    const { call, query } = await openExplored({ [key]: writer, pool: 1 }, tools);
    expect((await call('both', { sql: 'select n from log order by n' })).data).toMatchObject({
      rows: [[1]],
      more: true,
    });
    for (const sql of [
      'with x as (delete from log returning n) select * from x',
      'with x as (select 1) delete from log',
    ]) {
      expect((await call('both', { sql })).data.error.code).toBe('sql_error');
      expect((await call('query', { sql })).result.isError).toBe(true);
    }
    expect(await query('select count(*) as n from log')).toBe('n\n28\n');
  });
  return state;
}
