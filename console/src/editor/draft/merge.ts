import { merge } from 'node-diff3';
import { sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import { isPlainObject } from '../../../../src/base/exact-json.ts';
import { valueAt } from '../../../../src/base/value-paths.ts';

const BOM = /^\uFEFF/;
const linesOf = (text: string): string[] => text.replace(BOM, '').split(/\r?\n/);

/** Both sides' changes to `base`. Lines that both changed are kept twice, between marks that carry the `labels`. */
export function mergeTexts(mine: string, base: string, theirs: string, labels: { mine: string; theirs: string }) {
  const label = { a: labels.mine, b: labels.theirs };
  const { conflict, result } = merge(linesOf(mine), linesOf(base), linesOf(theirs), { label });
  return { conflict, source: (BOM.exec(theirs)?.[0] ?? '') + result.join(theirs.includes('\r\n') ? '\r\n' : '\n') };
}

/** `current` with the change from `base` to `changed`. Where both changed one setting, `changed` wins. */
export function mergeValues(changed: unknown, base: unknown, current: unknown): unknown {
  if (sameValue(current, base)) return changed;
  if (sameValue(changed, base)) return current;
  if (!isPlainObject(changed) || !isPlainObject(current)) return changed;
  const entries = Object.keys({ ...changed, ...current }).map((key) => [
    key,
    mergeValues(valueAt(changed, [key]), valueAt(base, [key]), valueAt(current, [key])),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

/**
 * `current` with a form's change from `shown` to `changed`. The form was drawn from `rendered`, and what it showed
 * beyond that was typed earlier, so it gives way to anything that has reached `current` since.
 */
export const mergeFormChange = (changed: unknown, shown: unknown, rendered: unknown, current: unknown): unknown =>
  mergeValues(changed, shown, mergeValues(current, rendered, shown));
