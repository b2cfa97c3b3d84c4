import mysql from 'mysql2';
import { type ExactNumber, writeJson } from '../../../base/exact-json.ts';
import { labelBytes, readJson } from '../sql/rows.ts';
import { asInt64, asNumber, bindable, Cast, isNumber, plainDigits, readDecimal, unbindable } from '../sql/values.ts';
import { respelt } from './mysql-json.ts';

type Read = (cell: unknown) => unknown;

const { Types, TypedParameter } = mysql;
const FLOAT_DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
/** The most digits of a DECIMAL, and the most after its point in MySQL and in MariaDB. */
const [MOST_DIGITS, MYSQL_SCALE, MARIADB_SCALE] = [65, 30, 38];

/** With these, the driver hands over as text whatever it would otherwise round, or move to the host's time zone. */
export const AS_STORED = {
  supportBigNumbers: true,
  bigNumberStrings: true,
  dateStrings: true,
  jsonStrings: true,
  rowsAsArray: true,
};

export function readerFor({ columnType, extendedFormat }: mysql.FieldPacket): Read {
  if (columnType === Types.JSON || extendedFormat === 'json') return (cell) => readJson(String(cell));
  switch (columnType) {
    case Types.LONGLONG:
    case Types.DECIMAL:
    case Types.NEWDECIMAL:
      return (cell) => readDecimal(String(cell));
    case Types.BIT:
      return (cell) => readDecimal(BigInt(`0x0${(cell as Buffer).toString('hex')}`).toString());
    case Types.FLOAT:
      return (cell) => shortestFloat(cell as number);
    default:
      return (cell) => (Buffer.isBuffer(cell) ? labelBytes(cell) : cell);
  }
}

/** A FLOAT that was stored as 1.1 would otherwise read as 1.100000023841858. */
function shortestFloat(float: number): number {
  const digits = FLOAT_DIGITS.find((count) => Math.fround(Number(float.toPrecision(count))) === float);
  return Number(float.toPrecision(digits));
}

export function toMysql(value: unknown, isMariadb: boolean): unknown {
  if (!(value instanceof Cast)) return isNumber(value) ? toMysqlNumber(value) : bindable(value);
  if (value.type === 'json') return writeJson(isMariadb ? value.value : respelt(value.value));
  const number = asNumber(value.value);
  if (isNumber(number)) return toMysqlNumber(number);
  // MySQL would take it for 0, or for the digits that it starts with.
  throw unbindable(`${writeJson(number).slice(0, 100)} is not a number`, 'Give a number, or its digits as text.');
}

/** The driver binds every number as a double, which LIMIT refuses and which matches the neighbours of a long key. */
function toMysqlNumber(number: number | ExactNumber): unknown {
  const integer = Number.isSafeInteger(number) ? number : asInt64(number);
  if (integer !== undefined) return TypedParameter.BIGINT(integer as number | bigint);
  const digits = plainDigits(number);
  const mostScale = typeof number === 'number' ? MYSQL_SCALE : MARIADB_SCALE;
  if (digits && digits.fraction.length <= mostScale) {
    const { whole, fraction } = digits;
    const fits = whole.replace(/^-?0?/, '').length + fraction.length <= MOST_DIGITS;
    if (fits) return TypedParameter.DECIMAL(fraction ? `${whole}.${fraction}` : whole);
  }
  if (typeof number === 'number') return number;
  const shown = String(number).slice(0, 100);
  throw unbindable(`The number ${shown} has more digits than MySQL can hold`, 'Round it, or send it as text.');
}
