import { isPlainObject } from '../base/plain-object.ts';
import type { Mask } from '../base/secrets.ts';

/** The protocol's own words, which a secret that is an ordinary word must not change, and the bytes of media. */
const UNMASKED = new Set(['type', 'role', 'mimeType', 'data']);
const FREE_FORM = new Set(['structuredContent', '_meta']);

/** A tool's result, a resource or a prompt with its secrets masked. The very same value if it has none. */
export function maskedResult<Result>(result: Result, json: string, mask: Mask): Result {
  return mask.mayFind(json) || json.includes('"blob":') ? (inside(result, mask) as Result) : result;
}

function inside(value: unknown, mask: Mask): unknown {
  if (Array.isArray(value)) return value.map((item) => inside(item, mask));
  if (!isPlainObject(value)) return typeof value === 'string' ? mask.text(value) : value;
  const masked = (key: string, inner: unknown): unknown => {
    if (FREE_FORM.has(key)) return mask.value(inner);
    if (typeof inner !== 'string') return inside(inner, mask);
    if (key === 'blob') return inBytes(inner, mask);
    return UNMASKED.has(key) ? inner : mask.text(inner);
  };
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, masked(key, inner)]));
}

function inBytes(base64: string, mask: Mask): string {
  const text = Buffer.from(base64, 'base64').toString('latin1');
  return mask.mayFind(text) ? Buffer.from(mask.text(text), 'latin1').toString('base64') : base64;
}
