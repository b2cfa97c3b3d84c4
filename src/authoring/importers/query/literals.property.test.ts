import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mysqlDialect } from '../../../workflow/connections/mysql/dialect.ts';
import { postgresDialect } from '../../../workflow/connections/postgres/dialect.ts';
import { sqliteDialect } from '../../../workflow/connections/sqlite/dialect.ts';
import { offersOf, withArguments } from './arguments.ts';
import { findLiterals } from './literals.ts';

const SEED = { seed: 18, numRuns: 300 };
const DIALECTS = { sqlite: sqliteDialect, postgres: postgresDialect, mysql: mysqlDialect };

// A statement is built from pieces: plain text, in which nothing may be found, and literals, which must be.
const text = fc
  .string({ unit: fc.constantFrom(...'a1 \'"`\\-/*,():;é卡\n'), maxLength: 6 })
  .map((value) => ({ value }));
const number = fc
  .oneof(
    fc.integer({ min: -9, max: 9 }),
    fc.integer(),
    fc.integer().map((n) => n + 0.25),
  )
  .map((value) => ({ value }));
const scalar = fc.oneof(text, number);
const list = fc
  .oneof(...[text, number].map((item) => fc.array(item, { minLength: 1, maxLength: 3 })))
  .map((items) => ({ value: items.map(({ value }) => value) }));
const gap = fc.constantFrom(' ', '\n', " /* = 5, 'x' */ ", " -- it's 7\n");
const column = fc.constantFrom('n', 't.n', 'word2', 'lower(word2)', 'cast(n as decimal(10, 2))');
const pieces = (...parts) => fc.tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)));

const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof(
    { maxDepth: 3 },
    pieces(column, fc.constantFrom('=', ' <> ', '>=', ' < ', ' like '), gap, scalar),
    pieces(column, ' between ', scalar, gap, 'and ', scalar),
    pieces(column, fc.constantFrom(' in (', ' not in('), list, ')'),
    pieces('(', tie('condition'), gap, fc.constantFrom('and ', 'or not '), tie('condition'), ')'),
    pieces('exists (select n from t where ', tie('condition'), ' order by 1)'),
  ),
}));
const count = fc.nat(5).map((value) => ({ value }));
const statement = pieces('select n, word2 from t', gap, 'where ', condition, ' order by 1, 2 limit ', count).map(
  (parts) => parts.flat(Number.POSITIVE_INFINITY),
);

function spell(value, name) {
  if (Array.isArray(value)) return value.map((item) => spell(item, name)).join(', ');
  if (typeof value === 'number') return String(value);
  return `'${(name === 'mysql' ? value.replaceAll('\\', '\\\\') : value).replaceAll("'", "''")}'`;
}
const write = (parts, name) =>
  parts.map((part) => (typeof part === 'string' ? part : spell(part.value, name))).join('');

test.each(Object.keys(DIALECTS))('on %s, exactly the literals of a statement are found, each in its place', (name) => {
  const property = fc.property(statement, (parts) => {
    const sql = write(parts, name);
    const found = findLiterals(sql, DIALECTS[name]).map(({ value, start, end }) => [value, sql.slice(start, end)]);
    const planted = parts.filter((part) => typeof part !== 'string');
    expect(found).toEqual(planted.map(({ value }) => [value, spell(value, name)]));
  });
  fc.assert(property, SEED);
});

test('with every literal made an argument, SQLite gives the same rows', () => {
  const database = new Sqlite(':memory:').exec(`create table t (n integer, word2 text);
    insert into t values (-3, 'a'), (0, ''), (1, '1'), (5, 'a'''), (700000, 'é'), (null, null)`);
  const bindable = (value) => (Number.isInteger(value) ? BigInt(value) : value);
  const property = fc.property(statement, (parts) => {
    const sql = write(parts, 'sqlite');
    const literals = findLiterals(sql, sqliteDialect);
    const all = literals.map((_literal, at) => ({ literal: at + 1, name: `value${at}` }));
    const { query, args } = withArguments(sql, sqliteDialect, literals, offersOf(sql, literals, all));
    const values = [];
    const bound = query.replace(/:(value\d+)/g, (_placeholder, key) => {
      const items = [args[key]].flat();
      values.push(...items.map(bindable));
      return items.map(() => '?').join(', ');
    });
    expect(database.prepare(bound).all(values)).toEqual(database.prepare(sql).all());
  });
  fc.assert(property, SEED);
  database.close();
});
