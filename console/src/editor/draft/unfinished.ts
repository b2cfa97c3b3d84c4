import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { afterRemoval, parentOf, samePath, startsWith } from '../../../../src/base/value-paths.ts';

/** What has been typed into a field but cannot go into the text yet, such as JSON with a bracket missing. */
export interface Unfinished {
  typed: unknown;
  fault: string;
  /** The value that it is meant to replace. */
  over?: unknown;
}

/** A field in the form of the node at `node`. */
export interface FieldPlace {
  node: Path;
  field: string;
}

export type HeldEntry = Unfinished & FieldPlace & { label: string };

export const isSameField = (a: FieldPlace, b: FieldPlace): boolean => a.field === b.field && samePath(a.node, b.node);

function afterInsertion(path: Path, position: Path): Path {
  const depth = position.length - 1;
  const index = path[depth];
  const shifts = typeof index === 'number' && index >= Number(position[depth]) && startsWith(path, parentOf(position));
  return shifts ? path.with(depth, index + 1) : path;
}

/** Where the node at `path` is after an edit, unless that removes it. */
function pathAfter(path: Path, edit: Edit): Path | undefined {
  switch (edit.op) {
    case 'set':
      return path;
    case 'rename':
      return startsWith(path, edit.path) ? path.with(edit.path.length - 1, edit.key) : path;
    case 'remove':
      return startsWith(path, edit.path) ? undefined : afterRemoval(path, edit.path);
    case 'insert':
      return afterInsertion(path, edit.path);
    case 'copy':
      return afterInsertion(path, edit.to);
    case 'move': {
      if (typeof edit.from.at(-1) === 'string') return path;
      const to = afterRemoval(edit.to, edit.from);
      if (startsWith(path, edit.from)) return [...to, ...path.slice(edit.from.length)];
      return afterInsertion(afterRemoval(path, edit.from), to);
    }
  }
}

/** Keeps each entry with its node when that is renamed or moved. */
export const followEdits = (entries: readonly HeldEntry[], edits: Edit[]): HeldEntry[] =>
  entries.flatMap((entry) => {
    const node = edits.reduce<Path | undefined>((path, edit) => path && pathAfter(path, edit), entry.node);
    return node ? [{ ...entry, node }] : [];
  });
