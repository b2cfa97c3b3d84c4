import fc from 'fast-check';

// Every column type of each database, with values for it as SQL literals, so that no code under test stores them.

const quote = (text) => `'${text.replaceAll("'", "''")}'`;
const oneOf = (...literals) => fc.constantFrom(...literals);
const quoted = (...texts) => oneOf(...texts.map(quote));
const integers = (min: bigint, max: bigint) => fc.oneof(fc.bigInt({ min, max }), oneOf(min, max, 0n)).map(String);
const signed = (bits: bigint) => integers(-(2n ** (bits - 1n)), 2n ** (bits - 1n) - 1n);
const unsigned = (bits: bigint) => integers(0n, 2n ** bits - 1n);
const NEAR_2_53 = oneOf('9007199254740992', '9007199254740993', '9007199254740994', '1234567890123456800');
const digits = (count) => integers(0n, 10n ** BigInt(count) - 1n);
const decimals = (whole, scale) =>
  fc.tuple(oneOf('', '-'), digits(whole), digits(scale)).map(([sign, a, b]) => `${sign}${a}.${b.padStart(scale, '0')}`);
const finite = { noNaN: true, noDefaultInfinity: true };
const doubles = fc.oneof(fc.double(finite), oneOf(0.1, 1e21, 2 ** 60 + 256, 1e-7)).map((one) => one.toExponential());
const floats = fc
  .oneof(fc.float({ ...finite, min: -(2 ** 120), max: 2 ** 120 }), oneOf(1.1, 16777216))
  .map((one) => one.toExponential());
const hex = fc.uint8Array({ maxLength: 8 }).map((bytes) => Buffer.from(bytes).toString('hex'));
const words = fc.oneof(
  fc.string({ unit: oneOf(...`aZ 0'"\\,{}%_\n:?é名😀`), maxLength: 8 }),
  oneOf('', '123', '007', 'null', 'NULL', 'true', '{"a":1}', '9007199254740993'),
);
const moments = fc.date({ min: new Date('1971-01-01'), max: new Date('2037-01-01'), noInvalidDate: true });
const part = (from, to, tail = '') =>
  moments.map((date) => quote(date.toISOString().replace('T', ' ').slice(from, to) + tail));
const [dates, times, timestamps] = [part(0, 10), part(11, 23, '456'), part(0, 23, '456')];
const uuids = fc.uuid().map(quote);

/** All that MySQL's JSON and SQLite's bare numbers can hold are 64-bit integers and doubles. */
const LONG_INTEGERS = ['9007199254740993', '-9223372036854775807', '1234567890123456789'];
const LONGER_NUMBERS = ['123456789012345678901234567890', '0.12345678901234567890123'];
const LIKE_LABELS = [{ base64: 'AP8=' }, { $number: '9007199254740993' }, { $$number: '9007199254740993' }];

function documents(longer: string[]) {
  const leaves = fc.oneof(words, fc.integer(), fc.boolean(), oneOf(1.5, ...LIKE_LABELS));
  const { value } = fc.letrec((tie) => {
    const inner = fc.oneof(tie('value'), oneOf('null', ...LONG_INTEGERS, ...longer));
    return {
      value: fc.oneof(
        { maxDepth: 2 },
        fc.oneof(
          leaves.map((leaf) => JSON.stringify(leaf)),
          oneOf(...LONG_INTEGERS),
        ),
        fc.array(inner, { maxLength: 3 }).map((items) => `[${items}]`),
        fc
          .dictionary(oneOf('a', 'b', '1', '名'), inner)
          .map((map) => `{${Object.entries(map).map(([key, one]) => `"${key}":${one}`)}}`),
      ),
    };
  });
  return value;
}
const json = documents(LONGER_NUMBERS);

const texts = words.map(quote);
const blobs = hex.map((bytes) => `x'${bytes}'`);
const longs = fc.oneof(signed(64n), NEAR_2_53);

const sqlite = {
  integer: longs,
  bigint: longs,
  real: fc.oneof(doubles, oneOf('9e999', '-9e999')),
  numeric: fc.oneof(longs, doubles),
  'decimal(10, 2)': decimals(8, 2),
  boolean: oneOf('0', '1', '2'),
  text: texts,
  'varchar(20)': texts,
  clob: fc.oneof(texts, oneOf("'a' || char(0) || 'b'")),
  double: doubles,
  timestamp: timestamps,
  time: times,
  uuid: uuids,
  blob: blobs,
  date: dates,
  datetime: fc.oneof(timestamps, signed(32n), longs),
  json: json.map(quote),
  '': fc.oneof(texts, longs, oneOf('1.5')),
};

const arrays = (items, type) =>
  fc.array(fc.oneof(items, oneOf('null')), { maxLength: 3 }).map((list) => `array[${list}]::${type}[]`);
const pgBytes = hex.map((bytes) => `'\\x${bytes}'`);
const special = quoted('NaN', 'Infinity', '-Infinity');
const moods = quoted('calm', "it's", '高兴');

export const POSTGRES_TYPES = [
  "create type mood as enum ('calm', 'it''s', '高兴')",
  'create type pair as (a integer, b text)',
  'create domain feeling as mood',
  'create domain document as jsonb',
  'create domain settings as document',
  'create domain serial_number as numeric(20, 0) check (value >= 0)',
  'create domain tags as text[]',
  'create extension hstore',
  'create extension citext',
  'create extension ltree',
];

const postgres = {
  smallint: signed(16n),
  integer: signed(32n),
  bigint: longs,
  oid: unsigned(32n),
  'numeric(20, 0)': fc.oneof(digits(20), NEAR_2_53),
  'numeric(38, 18)': decimals(20, 18),
  numeric: fc.oneof(decimals(30, 30), special, NEAR_2_53),
  real: fc.oneof(floats.map(quote), special),
  'double precision': fc.oneof(doubles, special),
  money: decimals(10, 2),
  boolean: oneOf('true', 'false'),
  text: texts,
  'varchar(20)': texts,
  'char(20)': texts,
  '"char"': quoted('a', 'Z'),
  name: texts,
  citext: texts,
  bytea: pgBytes,
  date: fc.oneof(dates, quoted('infinity', '0044-03-15 BC')),
  time: times,
  timetz: quoted('01:02:03+05:30', '24:00:00-01'),
  timestamp: timestamps,
  timestamptz: timestamps,
  interval: quoted('1 year -2 days', '00:00:00.000001', '-100 hours'),
  uuid: uuids,
  inet: quoted('192.0.2.1', '192.0.2.1/24', '2001:db8::1'),
  cidr: quoted('192.0.2.0/24', '2001:db8::/32'),
  macaddr: quoted('08:00:2b:01:02:03'),
  macaddr8: quoted('08:00:2b:01:02:03:04:05'),
  'bit(4)': quoted('0000', '0101'),
  varbit: quoted('', '001'),
  json: json.map(quote),
  jsonb: json.map(quote),
  jsonpath: quoted('$.a[*] ? (@ > 1)'),
  xml: quoted('<a b="1">名</a>', 'text'),
  point: quoted('(1,2)', '(0.1,-1e+30)'),
  line: quoted('{1,2,3}'),
  lseg: quoted('[(0,0),(1,1)]'),
  box: quoted('(1,2),(0,0)', '(2,1),(0,0)'),
  path: quoted('[(0,0),(1,1)]', '((0,0),(1,2))'),
  polygon: quoted('((0,0),(1,1),(2,0))'),
  circle: quoted('<(0,0),1>', '<(5,5),1>'),
  tsvector: quoted('a:1 fat:2', ''),
  tsquery: quoted('a & !b'),
  pg_lsn: quoted('16/B374D848'),
  pg_snapshot: quoted('10:20:10,14'),
  xid: quoted('7'),
  tid: quoted('(0,1)'),
  regclass: quoted('pg_class', 'pg_type'),
  int8range: quoted('[1,9007199254740993)', 'empty'),
  tstzrange: quoted('[2024-01-01,)'),
  int4multirange: quoted('{[1,3),[5,7)}', '{}'),
  hstore: quoted('a=>1, "b c"=>NULL', ''),
  ltree: quoted('a.b.c'),
  mood: moods,
  feeling: moods,
  pair: quoted('(1,"a b")', '(,x)'),
  settings: json.map(quote),
  serial_number: digits(20),
  xid8: quoted('7', '18446744073709551615'),
  cid: quoted('7'),
  txid_snapshot: quoted('10:20:10,14'),
  aclitem: quoted('pg_monitor=r/pg_monitor'),
  refcursor: quoted('a b'),
  int2vector: quoted('1 2', ''),
  oidvector: quoted('23 25'),
  regcollation: quoted('"C"'),
  regconfig: quoted('english', 'simple'),
  regdictionary: quoted('simple'),
  regnamespace: quoted('public', 'pg_catalog'),
  regoper: quoted('||/'),
  regoperator: quoted('+(integer,integer)'),
  regproc: quoted('now'),
  regprocedure: quoted('sum(integer)'),
  regrole: quoted('pg_monitor'),
  regtype: quoted('integer', 'text[]'),
  int4range: quoted('[1,3]', '(,)'),
  numrange: quoted('(0.1,0.12345678901234567890123]'),
  daterange: quoted('[2024-01-01,2024-02-01]'),
  tsrange: quoted('[2024-01-01 01:02:03.456789,infinity)'),
  int8multirange: quoted('{[1,9007199254740993)}'),
  nummultirange: quoted('{[1.5,2],[3,)}'),
  datemultirange: quoted('{[2024-01-01,2024-02-01)}'),
  tsmultirange: quoted('{[2024-01-01,2024-02-01)}'),
  tstzmultirange: quoted('{[2024-01-01,2024-02-01)}'),
  'interval year to month': quoted('1 year 2 months'),
  'interval day to second(2)': quoted('3 days 01:02:03.45'),
  tags: arrays(texts, 'text'),
  'smallint[]': arrays(signed(16n), 'smallint'),
  'real[]': arrays(fc.oneof(floats.map(quote), special), 'real'),
  'double precision[]': arrays(doubles, 'float8'),
  'money[]': arrays(decimals(10, 2), 'money'),
  'char(20)[]': arrays(texts, 'char(20)'),
  'uuid[]': arrays(uuids, 'uuid'),
  'date[]': arrays(dates, 'date'),
  'inet[]': arrays(quoted('192.0.2.1', '192.0.2.1/24'), 'inet'),
  'xml[]': arrays(quoted('<a b="1"/>'), 'xml'),
  'int8range[]': arrays(quoted('[1,3)', 'empty'), 'int8range'),
  'pair[]': arrays(quoted('(1,"a b")', '(,x)'), 'pair'),
  'feeling[]': arrays(moods, 'feeling'),
  'text[]': arrays(texts, 'text'),
  'varchar(20)[]': arrays(texts, 'varchar'),
  'bigint[]': arrays(longs, 'bigint'),
  'integer[][]': quoted('{{1,2},{3,NULL}}', '{}'),
  'numeric[]': arrays(decimals(20, 20), 'numeric'),
  'boolean[]': arrays(oneOf('true', 'false'), 'boolean'),
  'bytea[]': arrays(pgBytes, 'bytea'),
  'timestamptz[]': arrays(timestamps, 'timestamptz'),
  'jsonb[]': arrays(json.map(quote), 'jsonb'),
  'json[]': arrays(json.map(quote), 'json'),
  'settings[]': arrays(json.map(quote), 'settings'),
  'mood[]': arrays(moods, 'mood'),
  'point[]': quoted('{"(1,2)"}'),
  'box[]': quoted('{(1,1),(0,0);(2,2),(0,0)}'),
};

const mysqlQuote = (text) => quote(text.replaceAll('\\', '\\\\'));
const mysqlTexts = words.map(mysqlQuote);
const shapes = (...texts) => oneOf(...texts.map((text) => `st_geomfromtext('${text}')`));

const mysql = {
  tinyint: signed(8n),
  boolean: oneOf('0', '1', '5'),
  smallint: signed(16n),
  'tinyint unsigned': unsigned(8n),
  mediumint: signed(24n),
  int: signed(32n),
  'mediumint unsigned': unsigned(24n),
  'int zerofill': unsigned(32n),
  bigint: longs,
  'bigint unsigned': fc.oneof(unsigned(64n), NEAR_2_53),
  'decimal(6, 2)': decimals(4, 2),
  'decimal(20, 0)': fc.oneof(digits(20), NEAR_2_53),
  'decimal(30, 0) zerofill': digits(25),
  'decimal(65, 30)': fc.oneof(decimals(35, 30), oneOf('0.0000001', '1000000000000000000000')),
  float: floats,
  'float(7, 2)': decimals(4, 2),
  double: doubles,
  'bit(1)': oneOf('0', '1'),
  'bit(9)': unsigned(9n),
  'bit(64)': unsigned(64n),
  year: oneOf('0', '1901', '2155'),
  date: dates,
  time: quoted('00:00:00', '838:59:59'),
  'time(6)': fc.oneof(times, quoted('-838:59:59', '100:00:00')),
  datetime: part(0, 19),
  'datetime(6)': timestamps,
  'timestamp(3) null': part(0, 23),
  'char(20)': mysqlTexts,
  'varchar(20)': mysqlTexts,
  'varchar(20) character set latin1': quoted('é', '1'),
  'text collate utf8mb4_bin': mysqlTexts,
  tinytext: mysqlTexts,
  mediumtext: mysqlTexts,
  longtext: mysqlTexts,
  'varchar(20) character set utf16': mysqlTexts,
  'varchar(20) character set gbk': quoted('名', '1'),
  'binary(8)': blobs,
  'varbinary(8)': blobs,
  tinyblob: blobs,
  blob: blobs,
  mediumblob: blobs,
  longblob: blobs,
  "enum('2', '1', 'it''s', 'a\\\\b', '高兴')": quoted('2', '1', "it's", 'a\\\\b', '高兴'),
  "enum('😀', 'b')": quoted('😀', 'b'),
  "set('a', 'b', 'c')": quoted('', 'a', 'a,c'),
  json: documents([]).map(mysqlQuote),
  point: fc.oneof(shapes('POINT(1 2)', 'POINT(0.1 -1e30)'), oneOf("st_geomfromtext('POINT(10 20)', 4326)")),
  linestring: shapes('LINESTRING(0 0,1 1)'),
  polygon: shapes('POLYGON((0 0,1 0,1 1,0 0))'),
  multipoint: shapes('MULTIPOINT(0 0,1 1)'),
  multilinestring: shapes('MULTILINESTRING((0 0,1 1))'),
  multipolygon: shapes('MULTIPOLYGON(((0 0,1 0,1 1,0 0)))'),
  geometrycollection: shapes('GEOMETRYCOLLECTION(POINT(1 2))'),
  geometry: shapes('POINT(1 2)', 'LINESTRING(0 0,1 1)'),
};

export const COLUMN_TYPES = {
  sqlite,
  postgres,
  mysql: { ...mysql, 'point srid 4326': oneOf("st_geomfromtext('POINT(10 20)', 4326)") },
  mariadb: {
    ...mysql,
    date: fc.oneof(dates, quoted('0000-00-00', '2024-00-00')),
    datetime: fc.oneof(part(0, 19), quoted('0000-00-00 00:00:00')),
    json: json.map(mysqlQuote),
    uuid: fc.uuid({ version: 4 }).map(quote),
    inet4: quoted('192.0.2.1'),
    inet6: quoted('2001:db8::1'),
  },
};
