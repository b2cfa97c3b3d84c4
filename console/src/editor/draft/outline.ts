import type { PlainObject } from '../../../../src/base/exact-json.ts';
import type { Path } from '../../../../src/base/source-place.ts';
import { samePath, startsWith } from '../../../../src/base/value-paths.ts';
import type { FormSchema, Forms, StepForm } from '../../../../src/serve/api/editor/form-schema.ts';
import { Visibility } from '../../../../src/workflow/definition/visibility.ts';
import { asList, asMap, entrySchema, variantFor } from '../forms/schema-shapes.ts';

export const SECTIONS = ['tools', 'resources', 'prompts'] as const;
export type Section = (typeof SECTIONS)[number];

export interface StepOutline {
  path: Path;
  value: PlainObject;
  /** `undefined` when the step names no known kind. */
  form: StepForm | undefined;
  branches: Branch[];
}

/** A list of steps inside a block. */
export interface Branch {
  path: Path;
  /** Its condition or its name; a block with a single list needs neither. */
  label: string | undefined;
  steps: StepOutline[];
}

/** A tool, a resource or a prompt, with its steps. */
export interface Flow {
  section: Section;
  key: string;
  path: Path;
  value: PlainObject;
  steps: StepOutline[];
}

/** Reads whatever it can from a file, however wrong: the canvas must show a file that does not load. */
export function outlineOf(data: PlainObject, forms: Forms): Flow[] {
  return SECTIONS.flatMap((section) =>
    Object.entries(asMap(data[section])).map(([key, raw]) => {
      const value = asMap(raw);
      return { section, key, path: [section, key], value, steps: stepsOf(value.steps, [section, key, 'steps'], forms) };
    }),
  );
}

function stepsOf(list: unknown, listPath: Path, forms: Forms): StepOutline[] {
  return asList(list).map((raw, index) => {
    const value = asMap(raw);
    const path = [...listPath, index];
    const form = forms.steps.find(({ name }) => name in value);
    return {
      path,
      value,
      form,
      branches: form ? branchesOf(form.settings, value[form.name], [...path, form.name], forms) : [],
    };
  });
}

/** Finds nested steps by the schema's marks, so that a new kind of block needs no code here. */
function branchesOf(whole: FormSchema, value: unknown, path: Path, forms: Forms, label?: string): Branch[] {
  const schema = variantFor(whole, value);
  if (schema.field === 'steps') return [{ path, label, steps: stepsOf(value, path, forms) }];
  const { items, properties = {} } = schema;
  if (items) return asList(value).flatMap((item, index) => branchesOf(items, item, [...path, index], forms));
  const map = asMap(value);
  const entry = entrySchema(schema);
  if (entry) return Object.keys(map).flatMap((key) => branchesOf(entry, map[key], [...path, key], forms, key));
  const condition = Object.keys(properties).find((key) => properties[key]?.field === 'condition');
  return Object.entries(properties).flatMap(([key, inner]) => {
    const name = condition ? withoutBraces(String(map[condition] ?? '')) : key === 'steps' ? undefined : key;
    return branchesOf(inner, map[key], [...path, key], forms, name);
  });
}

export const withoutBraces = (text: string): string => text.replace(/^\$\{\{\s*((?:(?!\$\{\{).)*?)\s*\}\}$/s, '$1');

/** In reading order, nested ones included. */
export function allSteps(steps: StepOutline[]): StepOutline[] {
  return steps.flatMap((step) => [step, ...step.branches.flatMap((branch) => allSteps(branch.steps))]);
}

export const flowAt = (flows: Flow[], path: Path): Flow | undefined =>
  flows.find((flow) => startsWith(path, flow.path));

export const stepAt = (flow: Flow | undefined, path: Path): StepOutline | undefined =>
  allSteps(flow?.steps ?? []).find((step) => samePath(step.path, path));

export const resultPath = (flow: Pick<Flow, 'path'>): Path => [...flow.path, 'result'];

/** The settings that the Result node holds. */
export const RESULT_KEYS = ['result', 'content', 'messages', 'output'];

/** The node whose form holds the setting at `path`. */
export function nodeAt(flows: Flow[], path: Path): Path {
  const flow = flowAt(flows, path);
  if (!flow) {
    if ((path[0] === 'connections' || path[0] === 'triggers') && path.length > 1) return path.slice(0, 2);
    return path[0] === 'service' || path[0] === 'include' ? path.slice(0, 1) : [];
  }
  if (RESULT_KEYS.includes(String(path[2]))) return resultPath(flow);
  return allSteps(flow.steps).findLast((step) => startsWith(path, step.path))?.path ?? flow.path;
}

export const pathId = (path: Path): string => JSON.stringify(path);

/** What an expression in the node at `path` can name. A path that leads to no step comes after them all. */
export function visibleAt(
  steps: StepOutline[],
  path: Path,
  visible = new Visibility<StepOutline>(),
): Visibility<StepOutline> {
  for (const step of steps) {
    const variable = variableOf(step);
    const enter = (branch: Branch) =>
      visibleAt(branch.steps, path, visible.branch(variable ? [variable, step] : undefined));
    if (startsWith(path, step.path)) {
      const branch = step.branches.find((inner) => startsWith(path, inner.path));
      return branch ? enter(branch) : visible;
    }
    visible.join(step.branches.map(enter));
    if (typeof step.value.id === 'string') visible.declare(step.value.id, step);
  }
  return visible;
}

/** The name of a loop's item. */
export function variableOf({ form, value }: StepOutline): string | undefined {
  if (!form?.variable) return undefined;
  return String(asMap(value[form.name])[form.variable] ?? form.settings.properties?.[form.variable]?.default);
}
