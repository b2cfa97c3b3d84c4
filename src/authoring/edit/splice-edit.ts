import { isCollection, isMap, isSeq } from 'yaml';
import { PatchbayError } from '../../base/errors.ts';
import { isPlainObject } from '../../base/exact-json.ts';
import type { Path } from '../../base/source-place.ts';
import { afterRemoval, parentOf, samePath, startsWith, valueAt } from '../../base/value-paths.ts';
import { insertInBlock, linesOf, removeFromBlock, replaceInBlock, rewrite } from './block-edits.ts';
import type { Edit } from './edit.ts';
import { editValue } from './edit-value.ts';
import { insertInFlow, removeFromFlow, replaceInFlow } from './flow-edits.ts';
import { inline, nest, type Style, writeEntry } from './write-value.ts';
import { type Entry, indexOf, YamlText } from './yaml-text.ts';

interface NewEntry {
  key: string | undefined;
  value: unknown;
  /** As it was written where it came from. */
  lines?: string[];
}

export const refusal = (path: Path, cause: string): PatchbayError =>
  new PatchbayError('invalid_request', `Cannot edit ${path.join('.') || 'the file'}: ${cause}`);

/** Carries out one edit on the text. Nothing on its path may be an alias. */
export function spliceEdit(text: YamlText, edit: Edit, style: Style): string {
  switch (edit.op) {
    case 'set':
      return set(text, edit, style);
    case 'insert':
      return insert(text, edit.path, { key: undefined, value: edit.value }, style);
    case 'remove': {
      const entry = text.find(edit.path);
      return entry ? remove(text, edit.path, entry, style) : text.source;
    }
    case 'rename': {
      const { key, collection } = existing(text, edit.path);
      if (!key?.range) throw refusal(edit.path, 'an item of a list has no name.');
      if (edit.key === edit.path.at(-1)) return text.source;
      if (indexOf(collection, edit.key) >= 0) throw refusal(edit.path, `"${edit.key}" is taken. Choose another name.`);
      return text.splice(key.range[0], key.range[1], inline(edit.key, collection.flow === true, key));
    }
    case 'copy':
      return insert(text, edit.to, lift(text, edit.from, edit.key), style);
    case 'move':
      return move(text, edit.from, edit.to, style);
  }
}

function existing(text: YamlText, path: Path): Entry {
  const entry = text.find(path);
  if (!entry) throw refusal(path, 'the file has nothing there.');
  return entry;
}

function set(text: YamlText, { path, value, before = [] }: Edit & { op: 'set' }, style: Style): string {
  const trail = text.trail(path);
  const [part, ...rest] = path.slice(trail.length);
  const reached = path.slice(0, trail.length);
  if (part === undefined) return replace(text, reached, value, style);
  const parent = text.node(reached);
  // A key that comes from a `<<` merge is not in the text, yet has a value to keep.
  const nested = editValue(valueAt(text.value, [...reached, part]), { op: 'set', path: rest, value });
  if (typeof part === 'number') return insert(text, [...reached, part], { key: undefined, value: nested }, style);
  const places = isMap(parent) ? before.map((key) => indexOf(parent, key)).filter((index) => index >= 0) : [];
  return insert(text, [...reached, Math.min(...places)], { key: part, value: nested }, style);
}

function replace(text: YamlText, path: Path, value: unknown, style: Style): string {
  const entry = text.find(path);
  if (entry)
    return entry.collection.flow ? replaceInFlow(text, entry, value) : replaceInBlock(text, entry, value, style);
  const entries = isPlainObject(value) ? Object.entries(value) : [];
  const lines = entries.flatMap(([key, inner]) => writeEntry(key, inner, style));
  const [from, to] = text.node([])?.range ?? [text.source.length, text.source.length];
  const ending = text.source[to] === '\n' || text.source[to] === '\r' ? '' : '\n';
  return text.splice(from, to, (lines.join('\n') || inline(value, false)) + ending);
}

function insert(text: YamlText, position: Path, entry: NewEntry, style: Style): string {
  const { key, value, lines } = entry;
  const path = parentOf(position);
  const into = text.node(path);
  if (isCollection(into) && into.items.length > 0) {
    if (isSeq(into) !== (key === undefined)) throw refusal(path, `it is a ${isSeq(into) ? 'list' : 'map'}.`);
    if (key !== undefined && indexOf(into, key) >= 0) throw refusal(path, `"${key}" is taken. Choose another name.`);
    const index = Number(position.at(-1));
    if (into.flow) return insertInFlow(text, into, index, key, value);
    // A file's sections stand apart, and so does a second tool, which has no example to follow.
    const airy = isPlainObject(value) && (path.length === 0 || (path.length === 1 && into.items.length === 1));
    return insertInBlock(text, into, index, lines ?? writeEntry(key, value, style), airy && key !== undefined);
  }
  const holder = text.find(path);
  if (lines && holder && !holder.collection.flow) {
    return rewrite(text, holder, nest(lines, key === undefined, holder.key ? 'key' : 'dash', style));
  }
  const alone = key === undefined ? [value] : { [key]: value };
  if (!lines || holder || path.length === 0) return set(text, { op: 'set', path, value: alone }, style);
  const prepared = set(text, { op: 'set', path, value: key === undefined ? [] : {} }, style);
  return insert(YamlText.of(prepared), position, entry, style);
}

function remove(text: YamlText, path: Path, entry: Entry, style: Style): string {
  if (entry.collection.items.length === 1) return replace(text, parentOf(path), entry.key ? {} : [], style);
  return entry.collection.flow ? removeFromFlow(text, entry) : removeFromBlock(text, entry);
}

function lift(text: YamlText, from: Path, newKey?: string): NewEntry {
  const entry = existing(text, from);
  return {
    key: entry.key && (newKey ?? String(from.at(-1))),
    value: valueAt(text.value, from),
    lines: entry.collection.flow ? undefined : linesOf(text, entry, entry.key && newKey),
  };
}

function move(text: YamlText, from: Path, to: Path, style: Style): string {
  if (startsWith(parentOf(to), from)) throw refusal(from, 'it cannot move into itself.');
  const entry = existing(text, from);
  let position = afterRemoval(to, from);
  if (samePath(parentOf(from), parentOf(to))) {
    const wanted = Math.min(Number(to.at(-1)), entry.collection.items.length);
    const index = wanted > entry.index ? wanted - 1 : wanted;
    if (index === entry.index) return text.source;
    position = to.with(-1, index);
  }
  const lifted = lift(text, from);
  return insert(YamlText.of(remove(text, from, entry, style)), position, lifted, style);
}
