import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { mysqlDialect } from '../mysql/dialect.ts';
import { postgresDialect } from '../postgres/dialect.ts';
import { sqliteDialect } from '../sqlite/dialect.ts';
import { Statement } from './statement.ts';

const DIALECTS = { sqlite: sqliteDialect, postgres: postgresDialect, mysql: mysqlDialect };
const names = (sql, dialect) => [...new Statement(sql, DIALECTS[dialect]).names];
const bind = (sql, dialect, params = {}) => new Statement(sql, DIALECTS[dialect]).bind(params);

const awkward = fc.string({
  unit: fc.constantFrom(':hidden', "'", '"', '`', '\\', '--', '/*', '*/', '$$', '#', '?', ']', '\n', ' ', '名'),
});
const doubled = (mark) => awkward.map((text) => mark + text.replaceAll(mark, mark + mark) + mark);
const backslashed = (mark, prefix = '') =>
  awkward.map((text) => prefix + mark + text.replaceAll('\\', '\\\\').replaceAll(mark, `\\${mark}`) + mark);
const line = (opening) => awkward.map((text) => `${opening}${text.replaceAll('\n', '')}\n`);
const block = awkward.map((text) => `/* ${text.replaceAll('*', '')} */`);

const HIDING_PLACES = {
  sqlite: [
    doubled("'"),
    doubled('"'),
    doubled('`'),
    awkward.map((t) => `[${t.replaceAll(']', '')}]`),
    line('--'),
    block,
  ],
  postgres: [
    doubled("'"),
    doubled('"'),
    backslashed("'", 'E'),
    awkward.map((text) => `$tag$${text}$tag$`),
    awkward.map((text) => `$$${text.replaceAll('$', '')}$$`),
    block.map((inner) => `/* ${inner} :hidden */`),
    line('--'),
    fc.constantFrom('a::hidden', 'tags[1:hidden]', 'a$b$c'),
  ],
  mysql: [backslashed("'"), backslashed('"'), doubled('`'), line('-- '), line('#'), block, fc.constant('@a:=1')],
};

describe.each(['sqlite', 'postgres', 'mysql'])('%s', (dialect) => {
  test('finds each placeholder, and none inside a string, a name or a comment', () => {
    const check = (pieces) => {
      const sql = `select ${pieces.map((piece, index) => `${piece} :p${index}`).join(' ')}`;
      const params = Object.fromEntries(pieces.map((_, index) => [`p${index}`, index]));
      expect(names(sql, dialect)).toEqual(Object.keys(params));
      const { text, values } = bind(sql, dialect, params);
      expect(values).toEqual(Object.values(params));
      for (const piece of pieces) expect(text).toContain(piece);
    };
    fc.assert(fc.property(fc.array(fc.oneof(...HIDING_PLACES[dialect])), check), { seed: 1, numRuns: 300 });
  });

  test('reads any text to its end', () => {
    const check = (text) => void expect(names(`select :a ${text}`, dialect)[0]).toBe('a');
    fc.assert(fc.property(awkward, check), { seed: 1, numRuns: 300 });
    expect(names(`select :a, '${"x''".repeat(100_000)}`, dialect)).toEqual(['a']);
  });

  test('binds NULL for an absent value, even one named like a property of every object', () => {
    expect(bind('select :a, :constructor', dialect).values).toEqual([null, null]);
  });

  test('refuses a list that shares its brackets', () => {
    expect(() => bind('select 1 where 1 in (0, :ids)', dialect, { ids: [1] })).toThrow('must stand alone');
  });
});

test('SQLite agrees on where strings and comments end', () => {
  const database = new Sqlite(':memory:');
  const check = (literal, comment, value) => {
    const { text, values } = bind(`select ${literal} as a, ${comment} :value as b`, 'sqlite', { value });
    expect(database.prepare(text).get(values).b).toBe(value);
  };
  fc.assert(fc.property(doubled("'"), fc.oneof(line('--'), block), awkward, check), { seed: 1, numRuns: 300 });
});

test.each([
  ['postgres', 'select :id::int, array[:a], tags[:n], :名字', ['id', 'a', 'n', '名字']],
  ['postgres', String.raw`select 'C:\', :a`, ['a']],
  ['mysql', 'select 5--:a', ['a']],
  ['mysql', 'select /*! :a */ 1', ['a']],
])('%s: %s', (dialect, sql, expected) => expect(names(sql, dialect)).toEqual(expected));

test.each([
  ['sqlite', 'select ?', '?'],
  ['sqlite', 'select @name', '@name'],
  ['postgres', 'select $1', '$1'],
  ['postgres', "select data ? 'key'", undefined],
  ['mysql', 'select @total', undefined],
])('%s: the placeholder that nothing binds in %s', (dialect, sql, expected) => {
  expect(new Statement(sql, DIALECTS[dialect]).foreignPlaceholder).toBe(expected);
});

describe('optional parts', () => {
  const write = (sql, dialect, params) => new Statement(sql, DIALECTS[dialect], true).bind(params);
  const text = (sql, params, dialect = 'sqlite') => write(sql, dialect, params).text.replace(/\s+/g, ' ');

  test('any choice of parts leaves a statement that SQLite runs, on just those columns', () => {
    const database = new Sqlite(':memory:').exec("create table t (a default 'A', b default 'B', c default 'C')");
    const run = (sql, params) => {
      const { text, values } = write(`${sql} returning *`, 'sqlite', params);
      return database.prepare(text).get(values);
    };
    const check = (given) => {
      const row = { a: 'A', b: 'B', c: 'C' };
      expect(run('insert into t ({a: a}, {b: b}, {c: c}) values ({a: :a}, {b: :b}, {c: :c})', given)).toEqual({
        ...row,
        ...given,
      });
      database.exec("delete from t; insert into t values ('A', 'B', 'C')");
      const update = () => run('update t set {a: a = :a}, {b: b = :b}, -- why\n {c: c = :c}', given);
      if (Object.keys(given).length === 0) expect(update).toThrow('Give at least one of: a, b, c');
      else expect(update()).toEqual({ ...row, ...given });
    };
    fc.assert(fc.property(fc.dictionary(fc.constantFrom('a', 'b', 'c'), awkward), check), { seed: 1, numRuns: 100 });
  });

  test('null drops a part, and false, 0 and empty text keep it', () => {
    const sql = 'select 1 where true {a: and a = :a}';
    expect([null, false, 0, ''].map((a) => bind(sql, 'sqlite', { a }).values)).toEqual([[], [false], [0], ['']]);
  });

  test('a part may depend on an item of a list, or hold another', () => {
    expect(text('update t set {a in clear: a = null}, {b in clear: b = null}', { clear: ['b'] })).toBe(
      'update t set b = null',
    );
    expect(text('select x {a: + :a {b: + :b}}, y', { a: 1 })).toBe('select x + ? , y');
  });

  test('other braces, and those in strings, are left alone', () => {
    const sql = "select '{a: 1}', {d '2024-01-01'}, {fn now()}";
    expect([names(sql, 'mysql'), text(sql, {}, 'mysql')]).toEqual([[], sql]);
  });

  test('a read cannot become a write through a part', () => {
    expect(() => bind('{a: select 1} {b: delete from t}', 'sqlite', { b: 1 })).toThrow('read-only');
  });
});
