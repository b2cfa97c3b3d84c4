import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { localIdentity } from '../../src/access/identity.ts';
import { Publisher } from '../../src/authoring/publish/publisher.ts';
import { makeWorkspace, openWorkspace } from '../support/workspace.ts';

const SCHEMA = `create table users (id integer primary key, name text, password_hash text);
  create table orders (id integer primary key, price, count);
  create view logins as select name, password_hash as word from users;
  create virtual table found using fts5(password_hash, content=users)`;

async function openAsEditor(settings = {}, schema = SCHEMA) {
  const connections = { db: { sqlite: './shop.db', ...settings } };
  const dir = makeWorkspace({
    'patchbay.yaml': 'editors: { connections: [shop/db] }',
    'servers/shop.yaml': stringify({ connections }),
  });
  if (schema) new Database(join(dir, 'shop.db')).exec(schema).close();
  const publisher = new Publisher((await openWorkspace(dir)).runtime);
  const identity = { ...localIdentity(), role: 'editor' };
  const fileWith = (query) => {
    const params = query.includes('{a') ? { a: 1 } : {};
    return stringify({
      connections,
      tools: { t: { steps: [{ sql: { connection: 'db', query, params, write: true } }] } },
    });
  };
  return {
    save: (query, as = identity) => publisher.save('shop', fileWith(query), { identity: as }),
    debug: (query) => publisher.debug('shop', fileWith(query), 't', { identity, args: {} }),
  };
}

test("an editor's statement cannot reach a column that looks secret", async () => {
  const { save, debug } = await openAsEditor();
  for (const query of [
    'select password_hash from users',
    "select name from 'USERS' where [Password_Hash] like 'a%'",
    'select u.* /* all */ from main.users u',
    'select {a: *} from users',
    'select word from logins',
    "select 1 where (1, 'ann', 'guess') in users",
    'select name from users natural join orders',
    'select block from found_data',
    'select sample from sqlite_stat4',
    'update users set name = password_hash',
    'update users set name = name returning *',
    'create table copy as select * from users',
    'alter table users rename to plain',
  ]) {
    for (const attempt of [save, debug])
      await expect(attempt(query), query).rejects.toThrow(/^Only an admin.*looks secret/);
  }
});

test('nor take whole rows, which may gain such a column after it is saved', async () => {
  for (const schema of [SCHEMA, '']) {
    const { save, debug } = await openAsEditor({}, schema);
    for (const query of [
      'select * from orders',
      'select o.* from orders o',
      'select * from not_yet_made',
      'delete from orders returning *',
      "select 1 where (1, 2, 3, 'guess') in orders",
      "select id from orders natural join (select 'guess' as api_key)",
    ]) {
      for (const attempt of [save, debug])
        await expect(attempt(query), query).rejects.toThrow(/^Only an admin.*added later\. Name each column/);
    }
  }
});

test('but it can use the rest, what is revealed, and a file that is yet to be made', async () => {
  const { save } = await openAsEditor();
  for (const query of [
    'select id, price from orders',
    'alter table orders add column note',
    'select name, count(*), sum(price * count) from users join orders using (id) where id in (1, 2)',
    'update users set {a: name = :a} where id = 1',
    'select name from logins',
  ])
    await expect(save(query), query).resolves.toHaveProperty('version');
  // What an admin wrote stays, and does not block an editor's save.
  await save('select * from users', localIdentity());
  await expect(save('select * from users')).resolves.toHaveProperty('version');
  const revealed = await openAsEditor({ reveal: ['password_hash'] });
  await expect(revealed.save('select password_hash from users')).resolves.toHaveProperty('version');
  await expect((await openAsEditor({}, '')).save('create table t (a)')).resolves.toHaveProperty('version');
});
