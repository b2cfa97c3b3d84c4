import { ExactNumber, isPlainObject } from '../../base/exact-json.ts';
import type { Path } from '../../base/source-place.ts';
import { afterRemoval, parentOf, valueAt } from '../../base/value-paths.ts';
import type { Edit } from './edit.ts';

/** What an edit means, on plain data. Every edit of text is checked against this. Key order plays no part. */
export function editValue(root: unknown, edit: Edit): unknown {
  switch (edit.op) {
    case 'set':
      return withValue(root, edit.path, edit.value);
    case 'remove':
      return valueAt(root, edit.path) === undefined ? root : withValue(root, edit.path, undefined);
    case 'insert': {
      const list = valueAt(root, parentOf(edit.path));
      const items: unknown[] = Array.isArray(list) ? list : [];
      return withValue(root, parentOf(edit.path), items.toSpliced(Number(edit.path.at(-1)), 0, edit.value));
    }
    case 'rename':
      return withValue(withValue(root, edit.path, undefined), edit.path.with(-1, edit.key), valueAt(root, edit.path));
    case 'move':
    case 'copy': {
      const value = valueAt(root, edit.from);
      const moves = edit.op === 'move';
      const rest = moves ? withValue(root, edit.from, undefined) : root;
      const to = moves ? afterRemoval(edit.to, edit.from) : edit.to;
      const key = (edit.op === 'copy' ? edit.key : undefined) ?? edit.from.at(-1);
      if (typeof key === 'string') return withValue(rest, [...parentOf(to), key], value);
      return editValue(rest, { op: 'insert', path: to, value });
    }
  }
}

/** A copy of `root` with `value` at `path`; `undefined` removes what is there. */
function withValue(root: unknown, [part, ...rest]: Path, value: unknown): unknown {
  if (part === undefined) return value;
  const inner = withValue(valueAt(root, [part]), rest, value);
  if (typeof part === 'number') {
    const items: unknown[] = Array.isArray(root) ? root : [];
    return inner === undefined ? items.toSpliced(part, 1) : items.toSpliced(part, 1, inner);
  }
  const entries = Object.entries({ ...(isPlainObject(root) ? root : {}), [part]: inner });
  return Object.fromEntries(entries.filter(([, kept]) => kept !== undefined));
}

/** A list or a map. */
export const isNested = (value: unknown): value is object =>
  typeof value === 'object' && value !== null && !(value instanceof ExactNumber);

export function sameValue(a: unknown, b: unknown): boolean {
  if (a instanceof ExactNumber && b instanceof ExactNumber) return a.digits === b.digits;
  if (!isNested(a) || !isNested(b)) return Object.is(a, b);
  const keys = Object.keys(a);
  return (
    Array.isArray(a) === Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => sameValue(valueAt(a, [key]), valueAt(b, [key])))
  );
}

/** The smallest edits that turn `old` into `value`, so that the comments on everything else survive. */
export function differences(old: unknown, edit: Edit & { op: 'set' }): Edit[] {
  const { path, value } = edit;
  if (sameValue(old, value)) return [];
  if (Array.isArray(old) && Array.isArray(value) && old.length > 0) return listDifferences(old, value, path);
  if (!isPlainObject(old) || !isPlainObject(value)) return [edit];
  const keys = Object.keys(value);
  const gone = Object.keys(old).filter((key) => !Object.hasOwn(value, key));
  const [lost = ''] = gone;
  const successor = keys[Object.keys(old).indexOf(lost)] ?? lost;
  const isRenamed = gone.length === 1 && !Object.hasOwn(old, successor) && sameValue(old[lost], value[successor]);
  if (isRenamed) {
    const rename = { op: 'rename', path: [lost], key: successor } as const;
    return [{ ...rename, path: [...path, lost] }, ...differences(editValue(old, rename), edit)];
  }
  if (!keys.some((key) => Object.hasOwn(old, key))) return [edit];
  const sets = keys.flatMap((key, index) =>
    differences(valueAt(old, [key]), { op: 'set', path: [...path, key], value: value[key], before: keys.slice(index) }),
  );
  return [...sets, ...gone.map((key): Edit => ({ op: 'remove', path: [...path, key] }))];
}

function listDifferences(old: unknown[], items: unknown[], path: Path): Edit[] {
  const shorter = Math.min(old.length, items.length);
  let sameAtEnd = 0;
  while (sameAtEnd < shorter && sameValue(old.at(-1 - sameAtEnd), items.at(-1 - sameAtEnd))) sameAtEnd++;
  const paired = shorter - sameAtEnd;
  return [
    ...items.slice(0, paired).flatMap((value, i) => differences(old[i], { op: 'set', path: [...path, i], value })),
    ...items
      .slice(paired, items.length - sameAtEnd)
      .map((value, i): Edit => ({ op: 'insert', path: [...path, paired + i], value })),
    ...old.slice(paired, old.length - sameAtEnd).map((): Edit => ({ op: 'remove', path: [...path, paired] })),
  ];
}
