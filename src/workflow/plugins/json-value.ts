import { PatchbayError } from '../../base/errors.ts';
import { ExactNumber, exactNumber } from '../../base/exact-json.ts';

/** A copy as JSON would hold it. What JSON would silently lose is refused. `subject` is whose value it is. */
export function toJsonValue(root: unknown, subject: string, deepest: number): unknown {
  function refuse(what: string): never {
    const remedy = 'A step gives text, numbers, booleans, null, lists and plain objects.';
    throw new PatchbayError('invalid_output', `${subject} gave ${what}, which is not JSON. ${remedy}`);
  }

  function copy(given: unknown, depth: number): unknown {
    if (given instanceof ExactNumber) return given;
    if (typeof given === 'bigint') return exactNumber(String(given));
    const value = typeof Object(given).toJSON === 'function' ? Object(given).toJSON() : given;
    if (typeof value === 'number' && !Number.isFinite(value)) refuse(String(value));
    if (typeof value === 'function' || typeof value === 'symbol') refuse(`a ${typeof value}`);
    if (typeof value !== 'object' || value === null) return value;
    if (depth > deepest) refuse(`a value that holds itself or is nested more than ${deepest} deep`);
    if (Array.isArray(value)) return Array.from(value, (item) => copy(item, depth + 1) ?? null);
    const type = Object.prototype.toString.call(value).slice('[object '.length, -1);
    if (type !== 'Object') refuse(`a value of the type ${type}`);
    const entries = Object.entries(value).map(([key, inner]) => [key, copy(inner, depth + 1)]);
    return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
  }

  return copy(root, 1);
}
