import type { Edit } from '../../../../src/authoring/edit/edit.ts';
import { sameValue } from '../../../../src/authoring/edit/edit-value.ts';
import { renamedTools } from '../../../../src/authoring/edit/renamed-tools.ts';
import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Forms } from '../../../../src/serve/api/editor/form-schema.ts';
import { asMap } from '../forms/schema-shapes.ts';
import { allSteps, type Flow, outlineOf } from './outline.ts';
import { argumentsIn, argumentUses, connectionUses, stepUses, toolUses } from './renames.ts';

// While text is typed, a half-written name cannot be told from a new one. So a rename in the YAML view is found
// afterwards, by comparing the draft with the saved file.

/** A name that has changed while some of its uses have not. */
export interface TypedRename {
  old: string;
  name: string;
  /** They bring those uses up to date. */
  edits: Edit[];
}

/** Pairs a name that has gone with the one new name of the same value, or else with the new name in its place. */
function renamedKeys(before: PlainObject, after: PlainObject): [string, string][] {
  const [was, is] = [Object.keys(before), Object.keys(after)];
  const added = new Set(is.filter((key) => !was.includes(key)));
  return was.flatMap((old, at): [string, string][] => {
    if (is.includes(old)) return [];
    const alike = [...added].filter((key) => sameValue(before[old], after[key]));
    const name = alike.length === 1 ? alike[0] : is[at];
    return name !== undefined && added.delete(name) ? [[old, name]] : [];
  });
}

const stepsById = ({ steps }: Flow): PlainObject =>
  Object.fromEntries(allSteps(steps).flatMap(({ value: { id, ...rest } }) => (id ? [[id, rest]] : [])));

export function typedRenames(saved: PlainObject, data: PlainObject, server: string, forms: Forms): TypedRename[] {
  const [flows, savedFlows] = [outlineOf(data, forms), outlineOf(saved, forms)];
  const tools = [...renamedTools(saved, data), ...renamedKeys(asMap(saved.tools), asMap(data.tools))];

  function renamesIn(flow: Flow): TypedRename[] {
    const key = (flow.section === 'tools' && tools.find(([, name]) => name === flow.key)?.[0]) || flow.key;
    const before = savedFlows.find((each) => each.section === flow.section && each.key === key);
    if (!before) return [];
    const tool = { server, names: [flow.key, key] };
    const uses = key === flow.key ? [] : toolUses(data, flow, { server, names: [key] }, flow.key, forms);
    return [
      { old: key, name: flow.key, edits: uses },
      ...renamedKeys(argumentsIn(before.value), argumentsIn(flow.value)).map(([old, name]) => ({
        old,
        name,
        edits: argumentUses(data, flow, tool, [old, name], forms),
      })),
      ...renamedKeys(stepsById(before), stepsById(flow)).map(([old, name]) => ({
        old,
        name,
        edits: stepUses(data, flow, old, name, forms),
      })),
    ];
  }

  const connections = renamedKeys(asMap(saved.connections), asMap(data.connections)).map(([old, name]) => ({
    old,
    name,
    edits: connectionUses(flows, old, name),
  }));
  return [...connections, ...flows.flatMap(renamesIn)].filter(({ edits }) => edits.length > 0);
}
