import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import type { Path } from '../../../base/source-place.ts';
import { valueAt } from '../../../base/value-paths.ts';
import { isNested, sameValue } from '../../edit/edit-value.ts';

/** One value as the last import wrote it, as the file has it now, and as the new import has it. */
export interface Versions<Value = unknown> {
  base: Value;
  own: Value;
  next: Value;
}

/** `own` with the changes from `base` to `next`. Where both changed, `own` stays and the place joins `conflicts`. */
export function mergeValues({ base, own, next }: Versions, path: Path, conflicts: Path[]): unknown {
  if (sameValue(next, base) || sameValue(next, own)) return own;
  if (sameValue(own, base)) return next;
  // Both sides may have begun the same map or list, such as `query` or `required`.
  if (isPlainObject(own) && isPlainObject(next) && (base === undefined || isPlainObject(base)))
    return mergeMaps({ base: base ?? {}, own, next }, path, conflicts);
  if (Array.isArray(own) && Array.isArray(next) && (base === undefined || Array.isArray(base))) {
    const merged = mergeLists({ base: base ?? [], own, next }, path, conflicts);
    if (merged) return merged;
  }
  conflicts.push(path);
  return own;
}

export const versionsAt = ({ base, own, next }: Versions, key: string): Versions => ({
  base: valueAt(base, [key]),
  own: valueAt(own, [key]),
  next: valueAt(next, [key]),
});

function mergeMaps(maps: Versions<PlainObject>, path: Path, conflicts: Path[]): PlainObject {
  const entries = Object.keys({ ...maps.own, ...maps.next }).map((key) => [
    key,
    mergeValues(versionsAt(maps, key), [...path, key], conflicts),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

function mergeLists({ base, own, next }: Versions<unknown[]>, path: Path, conflicts: Path[]): unknown[] | undefined {
  // Order matters in a command's arguments, and not in these.
  if (['required', 'enum'].includes(String(path.at(-1))) && ![...base, ...own, ...next].some(isNested)) {
    const kept = own.filter((item) => next.includes(item) || !base.includes(item));
    return [...kept, ...next.filter((item) => !base.includes(item) && !own.includes(item))];
  }
  if (base.length !== next.length) return undefined;
  const merged = [...own];
  for (const [index, item] of base.entries()) {
    if (sameValue(item, next[index])) continue;
    const at = placeOf(item, own);
    if (at === undefined) return undefined;
    merged[at] = mergeValues({ base: item, own: own[at], next: next[index] }, [...path, at], conflicts);
  }
  return merged;
}

/** Finds an imported step among the steps that people have put around it. */
function placeOf(item: unknown, list: unknown[]): number | undefined {
  if (!isPlainObject(item)) return undefined;
  const hasItsKeys = (other: unknown): boolean => Object.keys(item).every((key) => valueAt(other, [key]) !== undefined);
  const hasItsValues = (other: unknown): boolean =>
    Object.entries(item).every(([key, value]) => sameValue(value, valueAt(other, [key])));
  const hasItsId = (other: unknown): boolean => item.id !== undefined && valueAt(other, ['id']) === item.id;
  const found = [hasItsValues, hasItsId, hasItsKeys].map((test) => list.filter(test)).find((all) => all.length === 1);
  return found && list.indexOf(found[0]);
}
