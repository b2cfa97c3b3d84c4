// Shared with the browser, so it uses nothing of Node.js.
import { isPlainObject } from '../../base/plain-object.ts';
import type { Path } from '../../base/source-place.ts';
import { valueAt } from '../../base/value-paths.ts';

/** A place that names a tool as `<server>/<tool>`. */
export interface ToolReference {
  path: Path;
  reference: string;
}

function callsIn(value: unknown, path: Path): ToolReference[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => callsIn(item, [...path, index]));
  if (!isPlainObject(value)) return [];
  const reference = valueAt(value, ['call', 'tool']);
  if (typeof reference === 'string' && typeof path.at(-1) === 'number')
    return [{ path: [...path, 'call', 'tool'], reference }];
  return Object.entries(value).flatMap(([key, inner]) => callsIn(inner, [...path, key]));
}

/** A file's `call` steps and `include` lines. */
export function toolReferences(data: unknown): ToolReference[] {
  const include = valueAt(data, ['include']);
  const lines: unknown[] = Array.isArray(include) ? include : [];
  return [...lines.map((line, index) => ({ path: ['include', index], reference: String(line) })), ...callsIn(data, [])];
}
