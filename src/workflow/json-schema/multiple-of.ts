import { type Decimal, partsOf } from '../../base/decimals.ts';

/** Up to this many steps, the error of a computed double, as in 0.1 + 0.2, is far smaller than a step. */
const FORGIVEN = { steps: 1e9, error: 1e-14 };
/** More than the factors of 2 or of 5 in any double's digits, so further zeros change no remainder. */
const ENOUGH_ZEROS = 64;
const DIGITS_AT_ONCE = 200;

/** Works on the number as it is written, since in doubles 12345678.91 / 0.01 is not whole. */
export function isMultipleOf(number: string, step: Decimal): boolean {
  const [value, unit] = [partsOf(number), partsOf(step)];
  if (!value.digits) return true;
  if (!unit.digits) return false;
  if (value.power >= unit.power) {
    const digits = value.digits + '0'.repeat(Math.min(value.power - unit.power, ENOUGH_ZEROS));
    let remainder = 0n;
    for (let at = 0; at < digits.length; at += DIGITS_AT_ONCE)
      remainder = BigInt(remainder + digits.slice(at, at + DIGITS_AT_ONCE)) % BigInt(unit.digits);
    if (remainder === 0n) return true;
  }
  // Between whole numbers a difference is no rounding error.
  if (value.power >= 0 && unit.power >= 0) return false;
  const steps = Math.abs(Number(number) / Number(String(step)));
  const isDouble = String(Number(number)) === number;
  return isDouble && steps < FORGIVEN.steps && Math.abs(steps - Math.round(steps)) <= steps * FORGIVEN.error;
}
