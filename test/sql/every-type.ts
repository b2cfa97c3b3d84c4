import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ExactNumber, exactNumber, parseJson, writeJson } from '../../src/base/exact-json.ts';
import { connect, serveWorkspace } from '../support/serve.ts';
import { COLUMN_TYPES, POSTGRES_TYPES } from './column-types.ts';
import { importAndOpen } from './every-import.ts';

const SEEDED = { seed: 1, numRuns: Number(process.env.PROPERTY_RUNS ?? 6) };
const SLOW_MACHINE = 240_000;

/** The database's own word on whether two rows hold the same value. */
const SAME = {
  sqlite: (type) => (type === 'json' ? 'json(a.v) = json(b.v)' : 'a.v is b.v'),
  postgres: (type) => {
    const cast = /^json(\[\])?$/.test(type) ? `::${type.replace('json', 'jsonb')}` : '';
    return /^numeric(\[\])?$/.test(type) ? 'a.v = b.v' : `a.v${cast}::text = b.v${cast}::text`;
  },
  mysql: (type) => (/^(float|double)/.test(type) ? 'a.v = b.v' : 'cast(a.v as binary) = cast(b.v as binary)'),
};

/** Built-in types that no table here has, but for arrays and those that only the server can write. */
const UNTRIED_POSTGRES_TYPES = `
  select typname from pg_type where typnamespace = 'pg_catalog'::regnamespace and typtype in ('b', 'r', 'm')
    and typarray <> 0 and typname <> 'gtsvector' and oid not in (
      select atttypid from pg_attribute join pg_class c on c.oid = attrelid
      where relnamespace = 'public'::regnamespace and attnum > 0)`;

const PAST_A_DOUBLE = [exactNumber('9007199254740993'), '0.12345678901234567890123'];
const ROUNDED_BY_SERVERS = [
  ['double precision', 0.1234567890123456, ...PAST_A_DOUBLE],
  ['varchar(3)', 'a😀 ', 'ab   '],
  ['date', '2024-03-10', '2024-03-10 12:30', '2024-03-10T00:00:01Z'],
  ['time(2)', '01:02:03.45', '01:02:03.456', '2024-03-10 01:02:03'],
];
/** A column's type, a value that it holds, and values that it would change. */
const ROUNDED = {
  sqlite: [
    ['real', 0.1234567890123456, ...PAST_A_DOUBLE],
    ['string', '007a', '007', '1e3', '1.10', '12345678901234567890123'],
    ['date', '2024-03-10', '01032024', '03.10'],
  ],
  postgres: [
    ...ROUNDED_BY_SERVERS,
    ['real', 0.12345679, 0.123456789, 16777217, '1.00000001'],
    ['real[]', [1.1, null], [1.1, 16777217]],
    ['numeric(6, 2)[]', [[1.25], [2]], [1.255], [['1.255'], [2]]],
    ['numeric(6, -2)', 1200, 1234],
    ['price[]', [1.25], [1.255]],
    ['money', '$1.25', '1.255'],
    ['timestamp', '2024-03-10 01:02:03.123456', '2024-03-10 01:02:03.1234567', '2024-03-10T01:02:03+05:30'],
    ['timestamp(0)[]', ['2024-03-10 01:02:03'], ['2024-03-10 01:02:03.5'], ['2024-03-10 01:02 Asia/Tokyo']],
    ['timetz(1)', '01:02:03.4+05:30', '01:02:03.45+05:30'],
    ['interval(0)', '1 day 00:00:01', '1.5 seconds'],
  ],
  mysql: [
    ...ROUNDED_BY_SERVERS,
    ['float', 0.12345679, 0.123456789, 16777217, 1e-50],
    ['float(12, 2)', 1.25, 1.255, 16777217],
    ['datetime', '2024-03-10 01:02:03', '2024-03-10 01:02:03.5'],
    ['timestamp(3) null', '2024-03-10 01:02:03.123', '2024-03-10 01:02:03.1234'],
  ],
};

const longNumbers = fc
  .oneof(
    fc.bigInt({ min: -(10n ** 25n), max: 10n ** 25n }).map(String),
    fc.constantFrom('9007199254740993', '18446744073709551615', '0.12345678901234567890123'),
  )
  .map(exactNumber);
const anyJson = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.oneof(
      fc.jsonValue({ maxDepth: 1, stringUnit: 'binary' }),
      longNumbers,
      fc.constantFrom('123', 'dark', '\ud800'),
    ),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('a', 'base64', '__proto__'), tie('value')),
  ),
})).value;

/** JSON with its keys in order and each number in one spelling. */
function canonical(value) {
  if (value instanceof ExactNumber || typeof value === 'number') {
    const [, digits, exponent = 0] = /^(.*?)(?:e(.*))?$/.exec(String(value));
    const [whole, fraction = ''] = digits.split('.');
    const trimmed = (whole + fraction).replace(/0+$/, '');
    return Number(digits) ? `${BigInt(trimmed)}e${Number(exponent) + whole.length - trimmed.length}` : '0';
  }
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).map(([key, inner]) => `${JSON.stringify(key)}:${canonical(inner)}`);
  return `${Array.isArray(value) ? 'list' : 'object'}(${entries.sort()})`;
}

export function keepsEveryType(product: keyof typeof COLUMN_TYPES, newAddress: () => Promise<string>) {
  const dialect = product === 'mariadb' ? 'mysql' : product;
  const open = async (statements) => importAndOpen(dialect, await newAddress(), statements, { write: true });

  test('for every column type, a value that was read can be filtered by and written back', {
    timeout: SLOW_MACHINE,
  }, async () => {
    const types = Object.entries(COLUMN_TYPES[product]);
    const tables = types.map(([type], at) => `create table t${at} (id int primary key, v ${type})`);
    const { call, db } = await open([...(dialect === 'postgres' ? POSTGRES_TYPES : []), ...tables]);
    if (dialect === 'postgres') expect.soft(await db.read(UNTRIED_POSTGRES_TYPES)).toEqual([]);
    const ok = async (tool, args) => {
      const { text, result } = await call(tool, args);
      expect(result.isError, `${tool} ${JSON.stringify(args)}: ${text}`).toBeUndefined();
      return JSON.parse(text);
    };
    for (const [at, [type, literals]] of types.entries()) {
      const roundTrip = async (literal, other) => {
        await db.write(`delete from t${at}`);
        await db.write(`insert into t${at} values (1, ${literal}), (2, ${other}), (3, null)`);
        const { v } = await ok(`get_t${at}`, { id: 1 });
        const found = (await ok(`list_t${at}`, { v })).rows;
        expect(found[0]).toEqual({ id: 1, v });
        // A collation may count two texts as one.
        if (!/char|text/.test(type)) for (const row of found) expect(canonical(row.v)).toBe(canonical(v));
        expect((await ok(`list_t${at}`, { is_null: ['v'] })).rows).toEqual([{ id: 3, v: null }]);
        await ok(`update_t${at}`, { id: 3, v });
        await db.write(`delete from t${at} where id = 2`);
        await ok(`insert_t${at}`, { id: 2, v });
        const same = product === 'mariadb' && type === 'json' ? 'json_equals(a.v, b.v)' : SAME[dialect](type);
        const copies = await db.read(`select b.id from t${at} a join t${at} b on a.id = 1 and ${same}`);
        expect(copies, JSON.stringify(v)).toHaveLength(3);
      };
      const checked = fc.assert(fc.asyncProperty(literals, literals, roundTrip), { ...SEEDED, endOnFailure: true });
      const fault = await checked.catch((error) => `${/Counterexample.*/.exec(error.message)}\n${error.cause}`);
      expect.soft(fault, `the type ${type}`).toBeUndefined();
    }
  });

  test('any JSON value goes to a JSON column and back unchanged, or is refused', {
    timeout: SLOW_MACHINE,
  }, async () => {
    const { call, db } = await open([
      `create table docs (id int primary key, doc ${dialect === 'postgres' ? 'jsonb' : 'json'})`,
    ]);
    let [tried, stored] = [0, 0];
    const roundTrip = async (given) => {
      const [id, doc] = [++tried, parseJson(writeJson(given))];
      const { record } = await call('insert_docs', { id, doc });
      expect(writeJson(record.request.params.arguments)).toBe(writeJson({ id, doc }));
      const rows = await db.read(`select concat(doc, '') as text from docs where id = ${id}`);
      if (record.status !== 'ok') return void expect([record.error.code, rows]).toEqual(['sql_error', []]);
      stored++;
      if (dialect !== 'sqlite' || typeof doc !== 'number')
        expect(canonical(parseJson(rows[0].text || 'null'))).toBe(canonical(doc));
      const got = await call('get_docs', { id });
      expect(canonical(got.record.steps[0].output.rows[0].doc)).toBe(canonical(doc));
      const read = JSON.parse(got.text).doc;
      const unlabelled = JSON.parse(JSON.stringify(read), (_, one) => (one?.$number ? exactNumber(one.$number) : one));
      expect(canonical(unlabelled)).toBe(canonical(doc));
    };
    await fc.assert(fc.asyncProperty(anyJson, roundTrip), { seed: 1, numRuns: SEEDED.numRuns * 25 });
    expect(stored / tried).toBeGreaterThan(0.5);
  });

  test('a document keeps its long numbers, and its texts of the same digits, through a client that rounds', async () => {
    const type = dialect === 'postgres' ? 'jsonb' : 'json';
    const doc = '{"id":9007199254740993,"id_str":"9007199254740993","all":[9007199254740993,"9007199254740993"]}';
    const { db, dir, secrets } = await open([
      `create table docs (id int primary key, 文档 ${type})`,
      `insert into docs values (1, '${doc}'), (2, '${doc.replace('993,', '992,')}')`,
    ]);
    const { url, key } = await serveWorkspace(dir, { env: secrets });
    const client = await connect(`${url}/s/shop/mcp`, { key, era: 'old' });
    const call = async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
    const read = (await call('get_docs', { id: 1 })).文档;
    expect(read).toMatchObject({ id: { $number: '9007199254740993' }, id_str: '9007199254740993' });
    expect((await call('list_docs', { wen_dang: read })).rows).toEqual([{ id: 1, 文档: read }]);
    await call('update_docs', { id: 2, wen_dang: { ...read, seen: true } });
    const [{ text }] = await db.read("select concat(文档, '') as text from docs where id = 2");
    expect(canonical(parseJson(text))).toBe(canonical({ ...parseJson(doc), seen: true }));
  });

  test('a value that its column would round or cut is refused, and the nearest that fits is stored', async () => {
    const cases = ROUNDED[dialect];
    const tables = cases.map(([type], at) => `create table t${at} (id int primary key, v ${type})`);
    const { call } = await open([
      ...(dialect === 'postgres' ? ['create domain price as numeric(6, 2)'] : []),
      ...tables,
    ]);
    for (const [at, [type, fitting, ...others]] of cases.entries()) {
      expect((await call(`insert_t${at}`, { id: 1, v: fitting })).record.error, type).toBeNull();
      for (const v of others) {
        const { record } = await call(`update_t${at}`, { id: 1, v });
        expect.soft(record.error?.code, `${writeJson(v)} for ${type}`).toBe('invalid_arguments');
      }
      expect((await call(`get_t${at}`, { id: 1 })).data.v).toEqual(fitting);
    }
  });

  const keys =
    dialect === 'sqlite' ? ['numeric(20, 0)', 'bigint', 'integer', ''] : ['numeric(20, 0)', 'numeric(30, 5)', 'bigint'];
  test.each(keys)('a long key of type "%s" finds its own row and no neighbour', async (type) => {
    const ids = ['9007199254740992', '9007199254740993', '9007199254740994', '9007199254740995'];
    const { call } = await open([
      `create table accounts (id ${type} primary key, n integer)`,
      `insert into accounts values ${ids.map((id, n) => `(${id}, ${n})`)}`,
    ]);
    const list = async () => JSON.parse((await call('list_accounts')).text).rows;
    const rows = await list();
    for (const row of rows) expect(JSON.parse((await call('get_accounts', { id: row.id })).text)).toEqual(row);
    expect((await call('delete_accounts', parseJson(`{"id": ${ids[1]}}`))).data).toEqual({ changes: 1 });
    expect((await call('delete_accounts', { id: rows[3].id })).data).toEqual({ changes: 1 });
    expect((await call('delete_accounts', { id: `${ids[0]}x` })).result.isError).toBe(true);
    expect(await list()).toEqual([rows[0], rows[2]]);
  });
}
