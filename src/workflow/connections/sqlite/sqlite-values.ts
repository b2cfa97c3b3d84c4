import { ExactNumber, writeJson } from '../../../base/exact-json.ts';
import type { ExactCell } from '../sql/row-collector.ts';
import { labelBytes } from '../sql/rows.ts';
import { asInt64, asNumber, bindable, Cast, isNumber, unbindable } from '../sql/values.ts';
import type { Parameter } from './messages.ts';

/** A value on its way to the child process. A number that SQLite cannot hold goes as its digits, for a text column. */
export function toParameter(value: unknown): Parameter {
  if (value instanceof Cast) return castParameter(value);
  if (isNumber(value)) return numberParameter(value) ?? String(value);
  const bound = bindable(value);
  return Buffer.isBuffer(bound) ? labelBytes(bound) : (bound as Parameter);
}

function castParameter({ type, value }: Cast): Parameter {
  if (type === 'numeric' && (value === 'Infinity' || value === '-Infinity')) return { real: value };
  // A column declared as JSON turns the text of a bare number into a number, as a numeric column does.
  const number = type === 'numeric' ? asNumber(value) : value;
  if (!isNumber(number)) return type === 'json' ? writeJson(value) : toParameter(value);
  const parameter = numberParameter(number);
  if (parameter !== undefined) return parameter;
  const cause = `SQLite would round ${String(number).slice(0, 100)}, since it holds only 64-bit integers and doubles`;
  throw unbindable(cause, 'Round the number, or keep it in a text column.');
}

function numberParameter(number: number | ExactNumber): Parameter | undefined {
  if (Number.isSafeInteger(number)) return number as number;
  const integer = asInt64(number);
  if (integer !== undefined) return { integer: String(integer) };
  return typeof number === 'number' ? number : undefined;
}

/** The driver binds every number as a float, and 7.0 is not equal to the text '7'. */
export function toSqlite(value: Parameter): unknown {
  if (typeof value === 'boolean' || Number.isSafeInteger(value)) return BigInt(value as number);
  if (typeof value !== 'object' || value === null) return value;
  if ('integer' in value) return BigInt(value.integer);
  return 'real' in value ? Number(value.real) : Buffer.from(value.base64, 'base64');
}

/** A cell as steps see it. */
export function toCell(cell: unknown): unknown {
  if (typeof cell === 'string') return cell;
  if (typeof cell === 'bigint')
    return Number.isSafeInteger(Number(cell)) ? Number(cell) : new ExactNumber(String(cell));
  if (typeof cell === 'number') return Number.isFinite(cell) ? cell : String(cell);
  return labelBytes(cell as Buffer);
}

export const withExactNumber = ([row, column, value]: ExactCell): ExactCell => [
  row,
  column,
  typeof value === 'string' ? new ExactNumber(value) : value,
];
