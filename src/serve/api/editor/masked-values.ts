// Shared with the browser, so it uses nothing of Node.js.
import { isPlainObject } from '../../../base/exact-json.ts';
import type { Path } from '../../../base/source-place.ts';

const MASK = /\[(sensitive|secret( [^\]\s]+)?)\]/;

/** Where a value from a record has a mark in place of what was really sent: masked, or too long to keep. */
export function maskedPlaces(value: unknown, path: Path = []): Path[] {
  if (typeof value === 'string') return MASK.test(value) ? [path] : [];
  if (Array.isArray(value)) return value.flatMap((item, index) => maskedPlaces(item, [...path, index]));
  if (!isPlainObject(value)) return [];
  if (isPlainObject(value.$shortened)) return [path];
  return Object.entries(value).flatMap(([key, inner]) =>
    MASK.test(key) ? [[...path, key]] : maskedPlaces(inner, [...path, key]),
  );
}

/** Those of a `tools/call` request, with each argument under its own name. */
export const maskedInRequest = (request: unknown): string[] =>
  maskedPlaces(request).map((path) => path.join('.').replace(/^params\.arguments\./, ''));
