import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Statement } from './statement.ts';

const names = (sql, dialect) => [...new Statement(sql, dialect).names];
const bind = (sql, dialect, params = {}) => new Statement(sql, dialect).bind(params);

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
  expect(new Statement(sql, dialect).foreignPlaceholder).toBe(expected);
});
