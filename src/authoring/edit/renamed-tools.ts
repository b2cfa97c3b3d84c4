// Shared with the browser, so it uses nothing of Node.js.
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { valueAt } from '../../base/value-paths.ts';
import { sameValue } from './edit-value.ts';

function toolsOnlyIn(data: unknown, other: unknown): [string, PlainObject][] {
  const tools = valueAt(data, ['tools']);
  return Object.entries(isPlainObject(tools) ? tools : {}).flatMap(([key, tool]) =>
    isPlainObject(tool) && valueAt(other, ['tools', key]) === undefined ? [[key, tool] as [string, PlainObject]] : [],
  );
}

/** They do the same work, or are described alike. */
const isSameTool = (a: PlainObject, b: PlainObject): boolean =>
  ['steps', 'result', 'content'].every((key) => sameValue(a[key], b[key])) ||
  (Boolean(a.description) && a.description === b.description);

/** The new key of each tool that has been renamed between two states of a file. A doubtful match is left out. */
export function renamedTools(before: unknown, after: unknown): Map<string, string> {
  const added = toolsOnlyIn(after, before);
  const pairs = toolsOnlyIn(before, after).flatMap(([old, tool]) =>
    added.filter(([, other]) => isSameTool(tool, other)).map(([key]) => [old, key] as const),
  );
  return new Map(pairs.filter(([old, key]) => pairs.filter((pair) => pair[0] === old || pair[1] === key).length === 1));
}
