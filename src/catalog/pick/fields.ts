import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';

/** Field paths as a tree. `true` keeps the whole of a field. */
export type FieldTree = Map<string, FieldTree | true>;

const DEEPEST_LIST = 3;
const SAMPLED_ITEMS = 20;

/** Models write a list's items as `labels[].name` and `labels[*].name` too. */
const partsOf = (path: string): string[] =>
  path
    .replace(/\[\*?\]/g, '.')
    .split('.')
    .filter(Boolean);

export function fieldTree(paths: readonly string[]): FieldTree {
  const root: FieldTree = new Map();
  for (const path of paths) {
    // A field may have a dot in its own name, as `@odata.count` does.
    root.set(path, true);
    const parts = partsOf(path);
    let level: FieldTree | true = root;
    for (const [depth, part] of parts.entries()) {
      if (level === true) break;
      const next: FieldTree | true = depth === parts.length - 1 ? true : (level.get(part) ?? new Map());
      level.set(part, next);
      level = next;
    }
  }
  return root;
}

function keep(value: unknown, tree: FieldTree): unknown {
  if (Array.isArray(value)) return value.map((item) => keep(item, tree));
  if (!isPlainObject(value)) return value;
  const kept: [string, unknown][] = [];
  for (const [key, inner] of tree)
    if (Object.hasOwn(value, key)) kept.push([key, inner === true ? value[key] : keep(value[key], inner)]);
  return Object.fromEntries(kept);
}

/** A field under one that is null or an empty list may well exist, so it counts as found. */
function has(value: unknown, parts: string[]): boolean {
  const [key, ...rest] = parts;
  if (key === undefined || value === null) return true;
  if (Array.isArray(value)) return value.length === 0 || value.some((item) => item !== null && has(item, parts));
  if (!isPlainObject(value)) return false;
  return Object.hasOwn(value, parts.join('.')) || (Object.hasOwn(value, key) && has(value[key], rest));
}

/** The lists that an object wraps, as `{total, items: [...]}` does. */
function listsIn(value: unknown, path: string[] = []): { path: string[]; items: unknown[] }[] {
  if (Array.isArray(value)) return path.length > 0 ? [{ path, items: value }] : [];
  if (!isPlainObject(value) || path.length === DEEPEST_LIST) return [];
  return Object.entries(value).flatMap(([key, inner]) => listsIn(inner, [...path, key]));
}

const replaced = (value: unknown, [key, ...rest]: string[], items: unknown): unknown =>
  key === undefined ? items : { ...(value as PlainObject), [key]: replaced((value as PlainObject)[key], rest, items) };

/** An object that has at most this many fields, none of them asked for, may be the wrapper of an empty list. */
const MOST_WRAPPER_FIELDS = 8;

/**
 * Keeps these fields of a value, or of each of its items. When more of them are found in a list that the value wraps,
 * they are taken from that list's items, and the wrapper stays whole, since it says how to reach the next page.
 */
export function pickFields(value: unknown, paths: readonly string[]): { value: unknown; missing: string[] } {
  const missingIn = (inner: unknown): string[] => paths.filter((path) => !has(inner, partsOf(path)));
  let best = { path: [] as string[], items: value, missing: missingIn(value) };
  const lists = best.missing.length > 0 ? listsIn(value) : [];
  for (const list of lists) {
    const missing = missingIn(list.items);
    if (list.items.length > 0 && missing.length < best.missing.length) best = { ...list, missing };
  }
  if (best.missing.length === paths.length && isEmptyPage(value, lists)) return { value, missing: [] };
  return {
    value: replaced(value, best.path, keep(best.items, fieldTree(paths))),
    missing: best.missing.filter((path) => !has(value, partsOf(path))),
  };
}

const isEmptyPage = (value: unknown, lists: { items: unknown[] }[]): boolean =>
  lists.length > 0 &&
  lists.every(({ items }) => items.length === 0) &&
  Object.keys(value as PlainObject).length <= MOST_WRAPPER_FIELDS;

/** The fields that could be picked from these items, as `id, user{login, email}`, in at most `length` characters. */
export function describeFields(value: unknown, length = 700): string {
  const fieldsOf = (inner: unknown): Map<string, unknown[]> => {
    const fields = new Map<string, unknown[]>();
    for (const item of [inner].flat(2).slice(0, SAMPLED_ITEMS).filter(isPlainObject))
      for (const [key, field] of Object.entries(item)) fields.set(key, [...(fields.get(key) ?? []), field]);
    return fields;
  };
  const write = (mostInner: number): string =>
    [...fieldsOf(value)]
      .map(([key, values]) => {
        const inner = [...fieldsOf(values).keys()];
        if (inner.length === 0) return key;
        return `${key}.{${[...inner.slice(0, mostInner), ...(inner.length > mostInner ? ['…'] : [])].join(',')}}`;
      })
      .join(', ');
  const text = [30, 8, 3].map(write).find((written) => written.length <= length) ?? write(0);
  return text.length > length ? `${text.slice(0, length).replace(/[^ ]*$/, '')}…` : text;
}
