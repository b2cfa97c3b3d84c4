import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import { sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import { includeReferences, type ToolReference } from '../../../../src/authoring/edit/tool-references.ts';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import { matchesGlob } from '../../../../src/base/glob.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { parentOf, startsWith, valueAt } from '../../../../src/base/value-paths.ts';
import type { Forms } from '../../../../src/serve/api/editor/form-schema.ts';
import { asList, asMap, asText } from '../forms/schema-shapes.ts';
import { type TriggerOutline, triggersIn } from '../triggers/outline.ts';
import type { Change } from './draft.ts';
import { allSteps, type Flow, type StepOutline, variableOf } from './outline.ts';
import { renameMembers, renameVariable, rewriteScripts, variablesUsed } from './script-names.ts';

// A rename takes along everything in the file that uses the old name.

/** How `call` steps and rules name a tool: its server's id, then its key and the name that it is published under. */
export interface ToolNames {
  server: string;
  names: string[];
}

/** The one name that differs between two lists that are otherwise the same. */
export function renameBetween(before: string[], after: string[]): [old: string, name: string] | undefined {
  const changed = before.flatMap((old, index) =>
    old === after[index] ? [] : [[old, after[index]] as [string, string]],
  );
  return before.length === after.length && changed.length === 1 ? changed[0] : undefined;
}

export const stepUses = (data: PlainObject, flow: Flow, old: string, id: string, forms: Forms): Edit[] =>
  rewriteScripts(valueAt(data, flow.path), flow.path, renameMembers('steps', new Map([[old, id]])), forms);

export function renameStep(data: PlainObject, flow: Flow, stepPath: Path, id: string, forms: Forms): Change {
  const path = [...stepPath, 'id'];
  if (id === '') return { edits: [{ op: 'remove', path }] };
  const step = asMap(valueAt(data, stepPath));
  const old = asText(step.id);
  // Branches of a switch may share an id, and then later steps still mean the other one.
  const shared = allSteps(flow.steps).filter(({ value }) => value.id === old).length > 1;
  const uses = shared ? [] : stepUses(data, flow, old, id, forms);
  return { edits: [...uses, { op: 'set', path, value: id, before: Object.keys(step) }] };
}

export const connectionUses = (flows: Flow[], old: string, name: string): Edit[] =>
  allSteps(flows.flatMap((flow) => flow.steps)).flatMap(({ form, value, path }): Edit[] =>
    form && asMap(value[form.name]).connection === old
      ? [{ op: 'set', path: [...path, form.name, 'connection'], value: name }]
      : [],
  );

export const renameConnection = (flows: Flow[], old: string, name: string): Change => ({
  edits: [{ op: 'rename', path: ['connections', old], key: name }, ...connectionUses(flows, old, name)],
});

/** Names that a loop's item cannot take, since the steps inside already mean something else by them. */
export const takenInLoop = (loop: StepOutline, forms: Forms): string[] => [
  ...variablesUsed(
    loop.branches.map(({ steps }) => steps.map(({ value }) => value)),
    forms,
  ),
  ...allSteps([loop]).flatMap((step) => variableOf(step) ?? []),
  ...['args', 'steps', 'request', 'caller', 'env'],
];

export function renameLoopItem(data: PlainObject, loop: StepOutline, name: string, forms: Forms): Change {
  const old = variableOf(loop) ?? '';
  const inner = allSteps([loop]).slice(1);
  const shadowed = inner.filter((step) => variableOf(step) === old).flatMap(({ branches }) => branches);
  const uses = loop.branches
    .flatMap(({ path }) => rewriteScripts(valueAt(data, path), path, renameVariable(old, name), forms))
    .filter((edit) => 'path' in edit && !shadowed.some(({ path }) => startsWith(edit.path, path)));
  const { name: kind = '', variable = '', settings } = loop.form ?? {};
  const path = [...loop.path, kind, variable];
  const order = Object.keys(settings?.properties ?? {});
  return { edits: [...uses, { op: 'set', path, value: name, before: order.slice(order.indexOf(variable) + 1) }] };
}

/** The settings that a step's kind marks as naming a tool, at any depth. */
function callsIn(value: unknown, path: Path, forms: Forms): ToolReference[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => callsIn(item, [...path, index], forms));
  const kind = typeof path.at(-2) === 'number' ? forms.steps.find(({ name }) => name === path.at(-1)) : undefined;
  return Object.entries(asMap(value)).flatMap(([key, inner]) =>
    kind?.settings.properties?.[key]?.field === 'tool'
      ? { path: [...path, key], reference: asText(inner) }
      : callsIn(inner, [...path, key], forms),
  );
}

const callsOf = (data: PlainObject, { server, names }: ToolNames, forms: Forms): Path[] =>
  [...includeReferences(data), ...callsIn(data, [], forms)]
    .filter(({ reference }) => names.some((name) => reference === `${server}/${name}`))
    .map(({ path }) => path);

const triggersOf = (data: PlainObject, flow: Flow, tool: ToolNames): TriggerOutline[] =>
  flow.section === 'tools' ? triggersIn(data).filter(({ value }) => tool.names.includes(String(value.tool))) : [];

export function toolUses(data: PlainObject, flow: Flow, tool: ToolNames, key: string, forms: Forms): Edit[] {
  const calls = flow.section === 'tools' ? callsOf(data, tool, forms) : [];
  const rules = Object.keys(asMap(data.toolRules));
  const rule = rules.includes(key) ? undefined : rules.find((pattern) => tool.names.includes(pattern));
  return [
    ...calls.map((path): Edit => ({ op: 'set', path, value: `${tool.server}/${key}` })),
    ...(rule === undefined ? [] : [{ op: 'rename', path: ['toolRules', rule], key } as const]),
    ...triggersOf(data, flow, tool).map(({ path }): Edit => ({ op: 'set', path: [...path, 'tool'], value: key })),
  ];
}

export const renameFlow = (data: PlainObject, flow: Flow, tool: ToolNames, key: string, forms: Forms): Change => ({
  edits: [...toolUses(data, flow, tool, key, forms), { op: 'rename', path: flow.path, key }],
  select: [flow.section, key],
});

export const argumentsIn = (flow: unknown): PlainObject =>
  asMap(valueAt(flow, ['input', 'properties']) ?? valueAt(flow, ['arguments']));

/** A field that was masked in records under its old name stays masked. */
function keepSensitive(data: PlainObject, flow: Flow, tool: ToolNames, old: string, name: string): Edit[] {
  const is = (wanted: string) => (field: unknown) => String(field).toLowerCase() === wanted.toLowerCase();
  const isOld = is(old);
  const own = asList(valueAt(data, [...flow.path, 'sensitive']));
  const rules = Object.entries(asMap(data.toolRules)).filter(([glob]) =>
    tool.names.some((each) => matchesGlob(glob, each)),
  );
  const shared = [data, ...rules.map(([, rule]) => asMap(rule))].flatMap(({ sensitive }) => asList(sensitive));
  const masked = [...own, ...shared];
  if (!masked.some(isOld) || masked.some(is(name))) return [];
  const value = [...own.filter((field) => !isOld(field)), name];
  return [{ op: 'set', path: [...flow.path, 'sensitive'], value, before: ['steps', 'result'] }];
}

/** What else must change when a tool's or a prompt's own settings go from `before` to what `data` has. */
export function followArgumentRename(
  data: PlainObject,
  flow: Flow,
  tool: ToolNames,
  before: unknown,
  forms: Forms,
): Edit[] {
  const after = valueAt(data, flow.path);
  const [was, is] = [argumentsIn(before), argumentsIn(after)];
  const [old, name] = renameBetween(Object.keys(was), Object.keys(is)) ?? [];
  if (old === undefined || name === undefined || !sameValue(was[old], is[name])) return [];
  return argumentUses(data, flow, tool, [old, name], forms);
}

export function argumentUses(
  data: PlainObject,
  flow: Flow,
  tool: ToolNames,
  [old, name]: [string, string],
  forms: Forms,
): Edit[] {
  const required = [...flow.path, 'input', 'required'];
  const [inArgs, inRequest] = [
    renameMembers('args', new Map([[old, name]])),
    renameMembers('request.params.arguments', new Map([[old, name]])),
  ];
  const calls = flow.section === 'tools' ? callsOf(data, tool, forms).map(parentOf) : [];
  const given = [...calls, ...triggersOf(data, flow, tool).map(({ path }) => path)]
    .map((path) => [...path, 'args'])
    .filter((path) => old in asMap(valueAt(data, path)) && !(name in asMap(valueAt(data, path))));
  return [
    ...asList(valueAt(data, required)).flatMap((field, at): Edit[] =>
      field === old ? [{ op: 'set', path: [...required, at], value: name }] : [],
    ),
    ...rewriteScripts(valueAt(data, flow.path), flow.path, (code) => inRequest(inArgs(code)), forms),
    ...given.map((path): Edit => ({ op: 'rename', path: [...path, old], key: name })),
    ...keepSensitive(data, flow, tool, old, name),
  ];
}
