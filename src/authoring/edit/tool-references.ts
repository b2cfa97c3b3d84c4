// Shared with the browser, so it uses nothing of Node.js.
import type { Path } from '../../base/source-place.ts';
import { valueAt } from '../../base/value-paths.ts';

/** A place that names a tool as `<server>/<tool>`. */
export interface ToolReference {
  path: Path;
  reference: string;
}

/** A file's `include` lines. */
export function includeReferences(data: unknown): ToolReference[] {
  const include = valueAt(data, ['include']);
  const lines: unknown[] = Array.isArray(include) ? include : [];
  return lines.map((line, index) => ({ path: ['include', index], reference: String(line) }));
}
