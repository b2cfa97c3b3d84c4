import { isMap } from 'yaml';
import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import type { Path } from '../../../base/source-place.ts';
import { valueAt } from '../../../base/value-paths.ts';
import { applyEdits, faultIn, hasAliases } from '../../edit/apply-edits.ts';
import { sameValue } from '../../edit/edit-value.ts';
import { type Entry, YamlText } from '../../edit/yaml-text.ts';
import { mergeValues, type Versions, versionsAt } from './merge-values.ts';

/** Each is a place in the file, such as `tools.list_issues`. */
export interface FileChanges {
  added: string[];
  changed: string[];
  removed: string[];
  /** Both the file and its source changed here, and the file's version stays. */
  conflicts: string[];
}

const WORDING = ['description', 'title'];

/** Brings the changes between two imports into a file, and leaves people's edits and comments as they are. */
export function mergeFile(name: string, texts: Versions<string>): { source: string; changes: FileChanges } {
  const bom = texts.own.startsWith('\uFEFF') ? '\uFEFF' : '';
  const own = YamlText.of(texts.own.slice(bom.length));
  const fault = faultIn(own);
  if (fault) throw new PatchbayError('invalid_definition', `${name} is not valid YAML (${fault}). Correct it first.`);
  const next = YamlText.of(texts.next);
  const files = { base: YamlText.of(texts.base).value, own: own.value, next: next.value };
  const changes: FileChanges = { added: [], changed: [], removed: [], conflicts: [] };
  const merged = mergeEntries(files, (key, versions) =>
    key === 'tools' || key === 'connections'
      ? mergeEntries(versions, (item, parts) => mergeItem(parts, [key, item], changes))
      : mergeItem(versions, [key], changes),
  );
  const source = withTools(own, next, Object(merged?.tools));
  return { source: bom + applyEdits(source, [{ op: 'set', path: [], value: merged }]), changes };
}

function mergeEntries(maps: Versions, merge: (key: string, versions: Versions) => unknown): PlainObject | undefined {
  const entries = Object.keys({ ...Object(maps.own), ...Object(maps.next) })
    .map((key) => [key, merge(key, versionsAt(maps, key))])
    .filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Half a change could leave an argument that no step sends, so a conflict in more than wording keeps the whole item. */
function mergeItem(versions: Versions, path: Path, changes: FileChanges): unknown {
  const { base, own } = versions;
  const conflicts: Path[] = [];
  const merged = mergeValues(versions, path, conflicts);
  const isChanged = !sameValue(merged, own);
  // A changed source must not send a credential to another address, or be mixed with an item of unknown origin.
  if (isChanged && own !== undefined && merged !== undefined && (base === undefined || path[0] === 'connections')) {
    changes.conflicts.push(path.join('.'));
    return own;
  }
  changes.conflicts.push(...conflicts.map((place) => place.join('.')));
  if (!isChanged || conflicts.some((place) => !WORDING.includes(String(place.at(-1))))) return own;
  changes[own === undefined ? 'added' : merged === undefined ? 'removed' : 'changed'].push(path.join('.'));
  return merged;
}

/** An edit costs a parse of all the text that it is given, so each tool of a large file is edited by itself. */
function withTools(own: YamlText, next: YamlText, tools: PlainObject): string {
  const entries = toolEntries(own);
  const [first] = entries.values();
  if (!first || hasAliases(own) || Object.keys(tools).length === 0) return own.source;
  const newline = own.source.includes('\r\n') ? '\r\n' : '\n';
  const pieces: string[] = [];
  let done = 0;
  for (const [name, entry] of entries) {
    const [from, to] = linesOf(own, entry);
    const value = valueAt(tools, [name]);
    const text = own.source.slice(from, to);
    const between = own.source.slice(done, from);
    if (value === undefined) pieces.push(between.trim() ? between : '');
    else if (sameValue(value, valueAt(own.value, ['tools', name]))) pieces.push(between, text);
    else {
      const edited = applyEdits(`tools:${newline}${text}`, [{ op: 'set', path: ['tools', name], value }]);
      pieces.push(between, edited.slice(edited.indexOf('\n') + 1));
    }
    done = to;
  }
  if (!own.source.slice(0, done).endsWith('\n')) pieces.push(newline);
  for (const [name, entry] of toolEntries(next)) {
    if (entries.has(name) || !isPlainObject(valueAt(tools, [name]))) continue;
    const indent = new RegExp(`^ {${next.column(entry.start)}}`, 'gm');
    const text = next.source.slice(...linesOf(next, entry)).replace(indent, ' '.repeat(own.column(first.start)));
    pieces.push(`\n${text}`.replaceAll('\n', newline));
  }
  return pieces.join('') + own.source.slice(done);
}

const linesOf = (text: YamlText, { start, end }: Entry): [number, number] => [
  text.lineStart(start),
  text.nextLine(end),
];

function toolEntries(text: YamlText): Map<string, Entry> {
  const tools = text.node(['tools']);
  if (!isMap(tools) || tools.flow) return new Map();
  return new Map(tools.items.map(({ key }, index) => [String(key), text.entry(tools, index)]));
}
