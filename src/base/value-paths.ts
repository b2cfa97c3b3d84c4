import type { Path } from './source-place.ts';

export const startsWith = (path: Path, prefix: Path): boolean =>
  prefix.length <= path.length && prefix.every((part, index) => part === path[index]);

export const samePath = (a: Path, b: Path): boolean => a.length === b.length && startsWith(a, b);

export const parentOf = (path: Path): Path => path.slice(0, -1);

export function valueAt(root: unknown, path: Path): unknown {
  let value = root;
  for (const part of path) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, part)) return undefined;
    value = (value as Record<string | number, unknown>)[part];
  }
  return value;
}

/** What `path` becomes once the entry at `removed` is gone. */
export function afterRemoval(path: Path, removed: Path): Path {
  const depth = removed.length - 1;
  const [index, gone] = [path[depth], removed[depth]];
  const shifts = typeof index === 'number' && typeof gone === 'number' && index > gone;
  return shifts && startsWith(path, parentOf(removed)) ? path.with(depth, index - 1) : path;
}
