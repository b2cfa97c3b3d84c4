import type { Literal } from 'acorn';
import { ExactNumber, exactNumber } from '../../base/exact-json.ts';

export const ARITHMETIC = new Set('+ - * / % < <= > >= == != ** & | ^ ~ << >> >>>'.split(' '));

/** A whole number in a program that JavaScript would round, such as an id. A long fraction there is meant as a double. */
export function longLiteral({ raw = '' }: Literal): ExactNumber | undefined {
  const number = /^[1-9][\d_]*$/.test(raw) && exactNumber(raw.replaceAll('_', ''));
  return number instanceof ExactNumber ? number : undefined;
}

/**
 * An operator of `ARITHMETIC`, or a rounding function of `Math`, on two numbers of which one is long. A result that is
 * long too is given as its digits. The sandbox runs this function's source, so it must use nothing from outside itself.
 */
export function calculate(operator: string, left: string | number, right: string | number): number | string | boolean {
  const refuse = (cause: string): never => {
    const sum = `${String(left).slice(0, 50)} ${operator} ${String(right).slice(0, 50)}`;
    throw new RangeError(`${sum} cannot be worked out exactly: ${cause}`);
  };
  const scaled = (operand: string | number): [bigint, number] => {
    // Any long number compares with an infinity as with this.
    const text = typeof operand === 'number' && !Number.isFinite(operand) ? `${Math.sign(operand)}e999` : `${operand}`;
    const [, whole, fraction = '', exponent = 0] = /^(-?\d+)(?:\.(\d+))?(?:e([+-]?\d{1,3}))?$/i.exec(text) ?? [];
    if (whole === undefined || text.length > 2000)
      return refuse('a side is NaN, or has thousands of digits. Number(…) rounds one');
    return [BigInt(whole + fraction), fraction.length - Number(exponent)];
  };
  const [[x, xPlaces], [y, yPlaces]] = [scaled(left), scaled(right)];
  const places = Math.max(0, xPlaces, yPlaces);
  const one = 10n ** BigInt(places);
  const [a, b] = [x * 10n ** BigInt(places - xPlaces), y * 10n ** BigInt(places - yPlaces)];
  const decimal = (units: bigint, scale = places): number | string => {
    const digits = `${units < 0 ? -units : units}`.padStart(scale + 1, '0');
    const point = digits.length - scale;
    const text = `${units < 0 ? '-' : ''}${digits.slice(0, point)}.${digits.slice(point)}`.replace(/\.?0*$/, '');
    const isShort = text.replace(/^[-0.]+/, '').length <= 15 && text.length < 300;
    return (isShort || `${Number(text)}` === text) && Math.abs(Number(text)) < 2 ** 53 ? Number(text) : text;
  };
  const floor = (units: bigint): bigint => units - (((units % one) + one) % one);
  const divide = (): number | string => {
    if (b === 0n) return refuse('it divides by zero');
    // A fraction that ends does so within as many places as its divisor has bits.
    const shift = b.toString(2).length + 20;
    const shifted = a * 10n ** BigInt(shift);
    if (shifted % b === 0n) return decimal(shifted / b, shift);
    const nearest = Number(`${shifted / b}e-${shift}`);
    return Number.isInteger(nearest) || !Number.isFinite(nearest)
      ? refuse('its fraction never ends. For the whole part, write (a - a % b) / b')
      : nearest;
  };
  const results: Record<string, () => number | string | boolean> = {
    '+': () => decimal(a + b),
    '-': () => decimal(a - b),
    '*': () => decimal(a * b, places * 2),
    '/': divide,
    '%': () => (b === 0n ? divide() : decimal(a % b)),
    '<': () => a < b,
    '<=': () => a <= b,
    '>': () => a > b,
    '>=': () => a >= b,
    '==': () => a === b,
    '!=': () => a !== b,
    floor: () => decimal(floor(a)),
    ceil: () => decimal(-floor(-a)),
    round: () => decimal(floor(a + one / 2n)),
    trunc: () => decimal(a - (a % one)),
    abs: () => decimal(a < 0 ? -a : a),
  };
  return (results[operator] ?? (() => refuse('write both sides as BigInt(…)')))();
}
