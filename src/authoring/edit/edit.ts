import type { Path } from '../../base/source-place.ts';

/**
 * One change to a YAML file. A *position* is a collection's path followed by an index: the entry lands before the one
 * that has this index now, or last when there is none.
 */
export type Edit =
  /** Creates missing parents. A new key goes before the first existing one of `before`, or last. */
  | { op: 'set'; path: Path; value: unknown; before?: readonly string[] }
  /** Takes the entry's own comments with it. A path that leads nowhere changes nothing. */
  | { op: 'remove'; path: Path }
  /** Adds an item at a position in a list, which is created if need be. */
  | { op: 'insert'; path: Path; value: unknown }
  /** Moves a list's item or a map's entry, with its comments, to a position. */
  | { op: 'move'; from: Path; to: Path }
  /** As `move`, but the original stays. The copy of a map's entry takes the name `key`. */
  | { op: 'copy'; from: Path; to: Path; key?: string }
  | { op: 'rename'; path: Path; key: string };
