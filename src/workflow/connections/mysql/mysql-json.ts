import { ExactNumber, isPlainObject } from '../../../base/exact-json.ts';
import { isNumber } from '../sql/values.ts';

// MySQL keeps a number in JSON as a 64-bit integer or a double. It reads a fraction by scaling its digits by a power of
// ten, which rounds twice, and so often lands one double away from the number that was written.

const LARGEST_POWER = 308;
const DIGIT_COUNTS = [15, 16, 17, 18, 19];

/** The numbers in a JSON value, except the small whole ones that nothing rounds. */
export function unsafeNumbers(value: unknown): (number | ExactNumber)[] {
  if (isNumber(value)) return Number.isSafeInteger(value) ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(unsafeNumbers) : [];
}

/** The same value, with each fraction spelt in a way that MySQL reads exactly, where there is one. */
export function respelt(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(respelt);
  if (isPlainObject(value)) return Object.fromEntries(Object.entries(value).map(([key, one]) => [key, respelt(one)]));
  if (typeof value !== 'number' || (Number.isInteger(value) && Math.abs(value) < 2 ** 63)) return value;
  return spellingOf(value);
}

function spellingOf(fraction: number): number | ExactNumber {
  for (const count of DIGIT_COUNTS) {
    const [mantissa = '', exponent] = fraction.toExponential(count - 1).split('e');
    const power = Number(exponent) - (count - 1);
    if (Math.abs(power) > LARGEST_POWER) break;
    const scale = Number(`1e${Math.abs(power)}`);
    const nearest = BigInt(mantissa.replace('.', ''));
    const step = 10n ** BigInt(Math.max(0, count - 17));
    for (const offset of [0n, 1n, -1n, 2n, -2n, 4n, -4n, 7n, -7n]) {
      const digits = nearest + offset * step;
      const asMysqlReads = power < 0 ? Number(digits) / scale : Number(digits) * scale;
      const spelling = `${digits}e${power}`;
      if (asMysqlReads === fraction && Number(spelling) === fraction) return new ExactNumber(spelling);
    }
  }
  return fraction;
}
