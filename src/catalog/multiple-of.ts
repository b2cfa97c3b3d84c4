/** Up to this many steps, the error of a computed double, as in 0.1 + 0.2, is far smaller than a step. */
const FORGIVEN = { steps: 1e9, error: 1e-14 };
/** More than the factors of 2 or of 5 in any double's digits, so further zeros change no remainder. */
const ENOUGH_ZEROS = 64;
const DIGITS_AT_ONCE = 200;

/** A number without its sign, as digits that do not end in 0, and their power of ten. */
function scientific(number: string): { digits: string; power: number } {
  const [mantissa = '', exponent = 0] = number.replace(/^-/, '').split(/e/i);
  const [whole = '', fraction = ''] = mantissa.split('.');
  const all = whole + fraction;
  let end = all.length;
  while (all[end - 1] === '0') end--;
  return { digits: all.slice(0, end), power: Number(exponent) + whole.length - end };
}

/** Works on the number as it is written, since in doubles 12345678.91 / 0.01 is not whole. */
export function isMultipleOf(number: string, step: number): boolean {
  const [value, unit] = [scientific(number), scientific(String(step))];
  if (!value.digits) return true;
  if (!unit.digits) return false;
  if (value.power >= unit.power) {
    const digits = value.digits + '0'.repeat(Math.min(value.power - unit.power, ENOUGH_ZEROS));
    let remainder = 0n;
    for (let at = 0; at < digits.length; at += DIGITS_AT_ONCE)
      remainder = BigInt(remainder + digits.slice(at, at + DIGITS_AT_ONCE)) % BigInt(unit.digits);
    if (remainder === 0n) return true;
  }
  const steps = Math.abs(Number(number) / step);
  const isDouble = String(Number(number)) === number;
  return isDouble && steps < FORGIVEN.steps && Math.abs(steps - Math.round(steps)) <= steps * FORGIVEN.error;
}
