import { STRICT_NAMES } from '../absent.ts';
import type { Reference } from '../references.ts';

/**
 * Adds the prelude's checks for absent values to the source, on the same lines: `caller` and `env` are strict except
 * before a `??`, and with `guardJoins` an absent value cannot become the word "undefined".
 */
export function guardedSource(source: string, references: Reference[], guardJoins: boolean): string {
  const insertions: [position: number, text: string][] = [];
  for (const { root, optional, joined } of references) {
    if (guardJoins && joined) {
      const path = JSON.stringify(source.slice(joined.start, joined.end));
      insertions.push([joined.start, `__present(${path}, `], [joined.end, ')']);
    }
    if (optional && STRICT_NAMES.includes(root.name)) insertions.push([root.start, '__lenient.']);
  }
  let guarded = '';
  let copied = 0;
  for (const [position, text] of insertions.sort(([a], [b]) => a - b)) {
    guarded += source.slice(copied, position) + text;
    copied = position;
  }
  return guarded + source.slice(copied);
}
