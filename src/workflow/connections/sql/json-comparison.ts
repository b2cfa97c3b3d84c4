import { isPlainObject } from '../../../base/exact-json.ts';
import { isNumber, plainDigits } from './values.ts';

/** Whether two JSON values are equal, whatever the order of their keys or the spelling of their numbers. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (isNumber(a) && isNumber(b)) return a === b || spelling(a) === spelling(b);
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((one, at) => sameJson(one, b[at]));
  if (!isPlainObject(a) || !isPlainObject(b)) return a === b;
  const keys = Object.keys(a);
  return (
    keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && sameJson(a[key], b[key]))
  );
}

/** An object contains some of its fields, and a list some of its items, at any depth. */
export function containsJson(whole: unknown, part: unknown): boolean {
  if (Array.isArray(whole)) return [part].flat().every((wanted) => whole.some((item) => containsJson(item, wanted)));
  if (!isPlainObject(whole) || !isPlainObject(part)) return sameJson(whole, part);
  return Object.keys(part).every((key) => Object.hasOwn(whole, key) && containsJson(whole[key], part[key]));
}

const spelling = (number: Parameters<typeof plainDigits>[0]): string =>
  JSON.stringify(plainDigits(number) ?? String(number));
