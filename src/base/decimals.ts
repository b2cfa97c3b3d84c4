import type { ExactNumber } from './exact-json.ts';

export type Decimal = number | ExactNumber;

/** The number is `digits` × 10^`power`. The digits have no zero at either end, so zero has none. */
export function partsOf(number: Decimal | string): { sign: number; digits: string; power: number } {
  const [, minus, whole = '', fraction = '', exponent = 0] =
    /^(-?)(\d+)\.?(\d*)(?:e(.+))?$/i.exec(String(number)) ?? [];
  const all = (whole + fraction).replace(/^0+/, '');
  let end = all.length;
  while (all[end - 1] === '0') end--;
  const power = Number(exponent) - fraction.length + all.length - end;
  return { sign: end === 0 ? 0 : minus ? -1 : 1, digits: all.slice(0, end), power };
}

/** Negative, zero or positive, by every digit. */
export function compareDecimals(left: Decimal, right: Decimal): number {
  if (typeof left === 'number' && typeof right === 'number') return left - right;
  if (typeof right === 'number' && !Number.isFinite(right)) return -right;
  const [a, b] = [partsOf(left), partsOf(right)];
  if (a.sign !== b.sign || a.sign === 0) return a.sign - b.sign;
  const longer = a.digits.length + a.power - (b.digits.length + b.power);
  return a.sign * (longer || (a.digits === b.digits ? 0 : a.digits < b.digits ? -1 : 1));
}
