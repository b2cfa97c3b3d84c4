import mysql from 'mysql2';
import { exactNumber, parseExactJson } from '../../../base/exact-json.ts';
import { bindable, labelBytes } from '../rows.ts';

type Read = (cell: unknown) => unknown;

const { Types, TypedParameter } = mysql;
const FLOAT_DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9];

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
      return (cell) => exactNumber(String(cell));
    case Types.BIT:
      return (cell) => exactNumber(BigInt(`0x0${(cell as Buffer).toString('hex')}`).toString());
    case Types.FLOAT:
      return (cell) => shortestFloat(cell as number);
    default:
      return (cell) => (Buffer.isBuffer(cell) ? labelBytes(cell) : cell);
  }
}

/** MariaDB's JSON is text under a check, which lets through some that is not JSON and can be switched off. */
function readJson(text: string): unknown {
  try {
    return parseExactJson(text);
  } catch {
    return text;
  }
}

/** A FLOAT that was stored as 1.1 would otherwise read as 1.100000023841858. */
function shortestFloat(float: number): number {
  const digits = FLOAT_DIGITS.find((count) => Math.fround(Number(float.toPrecision(count))) === float);
  return Number(float.toPrecision(digits));
}

/** The driver binds every number as a double, which LIMIT refuses and which makes decimal arithmetic inexact. */
export function toMysql(value: unknown): unknown {
  if (typeof value !== 'number') return bindable(value);
  if (Number.isSafeInteger(value)) return TypedParameter.BIGINT(value);
  return /^-?\d+\.\d+$/.test(String(value)) ? TypedParameter.DECIMAL(String(value)) : value;
}
