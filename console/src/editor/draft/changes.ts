import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import { isPlainObject, type PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { afterRemoval, parentOf, valueAt } from '../../../../src/base/value-paths.ts';
import type { ConnectionForm, Forms, StepForm } from '../../../../src/serve/api/editor/form-schema.ts';
import type { TriggerKind } from '../../../../src/workflow/definition/trigger-kinds.ts';
import { asList, asMap, asText, blankOf, freeName } from '../forms/schema-shapes.ts';
import type { Change } from './draft.ts';
import { allSteps, type Flow, nodeAt, RESULT_KEYS, type Section, type StepOutline } from './outline.ts';
import { renameMembers, rewriteScripts } from './script-names.ts';

// What each gesture on the canvas means, as edits of the text.

/** A new top-level key goes where the schema lists it, so that connections come before the tools that use them. */
function ensureSection(data: PlainObject, section: string, forms: Forms): Edit[] {
  const order = Object.keys(forms.server.properties ?? {});
  if (isPlainObject(data[section])) return [];
  return [{ op: 'set', path: [section], value: {}, before: order.slice(order.indexOf(section)) }];
}

const NEW_FLOWS: Record<Section, [string, PlainObject]> = {
  tools: ['new_tool', { steps: [] }],
  resources: ['new_resource', { uri: '', steps: [] }],
  prompts: ['new_prompt', { result: '' }],
};

export function addFlow(data: PlainObject, section: Section, forms: Forms): Change {
  const [name, value] = NEW_FLOWS[section];
  const path = [section, freeName(name, Object.keys(asMap(data[section])))];
  return { edits: [...ensureSection(data, section, forms), { op: 'set', path, value }], select: path };
}

/** A trigger's `args` with an empty field for each argument that the tool needs, if it needs any. */
export function requiredArguments(data: PlainObject, tool: string): PlainObject {
  const required = asList(valueAt(data, ['tools', tool, 'input', 'required']));
  return required.length > 0 ? { args: Object.fromEntries(required.map((name) => [name, ''])) } : {};
}

/** It runs the tool that is selected, or else the first. */
export function addTrigger(data: PlainObject, kind: TriggerKind, selected: Path, forms: Forms): Change {
  const tool = String((selected[0] === 'tools' ? selected[1] : Object.keys(asMap(data.tools))[0]) ?? '');
  const starts = {
    schedule: { schedule: '0 7 * * 1-5', timezone: Intl.DateTimeFormat().resolvedOptions().timeZone },
    webhook: { webhook: true },
    on: { on: 'tool.failing' },
  };
  const path = ['triggers', freeName(kind === 'on' ? 'alert' : kind, Object.keys(asMap(data.triggers)))];
  const value = { ...starts[kind], tool, ...requiredArguments(data, tool) };
  return { edits: [...ensureSection(data, 'triggers', forms), { op: 'set', path, value }], select: path };
}

export function connectionsOfType(data: PlainObject, type: string | undefined, forms: Forms): string[] {
  const keys = forms.connections.filter((form) => form.type === type).map(({ key }) => key);
  const entries = Object.entries(asMap(data.connections));
  return entries.filter(([, entry]) => keys.some((key) => key in asMap(entry))).map(([name]) => name);
}

export function addConnection(data: PlainObject, form: ConnectionForm, forms: Forms): { edits: Edit[]; select: Path } {
  const path = ['connections', freeName(form.suggestedName, Object.keys(asMap(data.connections)))];
  const value = { [form.key]: '', ...asMap(blankOf(form.settings)) };
  return { edits: [...ensureSection(data, 'connections', forms), { op: 'set', path, value }], select: path };
}

const idsIn = (steps: StepOutline[]): string[] => allSteps(steps).map(({ value }) => asText(value.id));

export function addStep(data: PlainObject, flow: Flow, position: Path, form: StepForm, forms: Forms): Change {
  const settings = blankOf(form.settings);
  const [connection] = connectionsOfType(data, form.settings.properties?.connection?.connectionType, forms);
  const value = {
    ...(/^none/i.test(form.output) ? {} : { id: freeName(form.name, idsIn(flow.steps)) }),
    [form.name]: connection ? { ...asMap(settings), connection } : settings,
  };
  const list = parentOf(position);
  if (valueAt(data, list) !== undefined) return { edits: [{ op: 'insert', path: position, value }], select: position };
  return { edits: [{ op: 'set', path: list, value: [value], before: RESULT_KEYS.slice(0, -1) }], select: position };
}

export function duplicateStep(flow: Flow, step: StepOutline, forms: Forms): Change {
  const depth = step.path.length - 1;
  const copy = step.path.with(depth, Number(step.path[depth]) + 1);
  const ids = new Map<string, string>();
  const taken = idsIn(flow.steps);
  const renames = allSteps([step]).flatMap(({ value, path }): Edit[] => {
    if (typeof value.id !== 'string') return [];
    if (!ids.has(value.id)) ids.set(value.id, freeName(value.id, [...taken, ...ids.values()]));
    return [{ op: 'set', path: [...copy, ...path.slice(copy.length), 'id'], value: ids.get(value.id) }];
  });
  return {
    edits: [
      { op: 'copy', from: step.path, to: copy },
      ...renames,
      ...rewriteScripts(step.value, copy, renameMembers('steps', ids), forms),
    ],
    select: copy,
  };
}

/** Duplicates a tool or a connection. */
export function duplicateEntry(data: PlainObject, path: Path): Change {
  const keys = Object.keys(asMap(valueAt(data, parentOf(path))));
  const key = freeName(String(path.at(-1)), keys);
  const to = path.with(-1, keys.indexOf(String(path.at(-1))) + 1);
  return { edits: [{ op: 'copy', from: path, to, key }], select: path.with(-1, key) };
}

export function removeNode(data: PlainObject, flows: Flow[], path: Path): Change {
  const index = path.at(-1);
  const siblings = asList(valueAt(data, parentOf(path))).length;
  const neighbour = typeof index === 'number' && siblings > 1 && path.with(-1, Math.max(index - 1, 0));
  return { edits: [{ op: 'remove', path }], select: neighbour || nodeAt(flows, parentOf(path)) };
}

export function moveNode(from: Path, to: Path): Change {
  return { edits: [{ op: 'move', from, to }], select: typeof from.at(-1) === 'number' ? afterRemoval(to, from) : from };
}

/** Swaps a step or a tool with the one before or after it. */
export function nudgeNode(data: PlainObject, path: Path, by: -1 | 1): Change | undefined {
  const siblings = Object.keys(valueAt(data, parentOf(path)) ?? {});
  const index = siblings.indexOf(String(path.at(-1)));
  if (index < 0 || !(index + by in siblings)) return undefined;
  return moveNode(path, path.with(-1, by < 0 ? index - 1 : index + 2));
}
