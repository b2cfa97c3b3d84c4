import { z } from 'zod';
import type { Identity } from '../../../access/identity.ts';
import { applyEdits } from '../../../authoring/edit/apply-edits.ts';
import type { Edit } from '../../../authoring/edit/edit.ts';
import { sameValue } from '../../../authoring/edit/edit-value.ts';
import { renamedTools } from '../../../authoring/edit/renamed-tools.ts';
import { includeReferences, type ToolReference } from '../../../authoring/edit/tool-references.ts';
import { Publisher } from '../../../authoring/publish/publisher.ts';
import { messageOf } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import type { Path } from '../../../base/source-place.ts';
import { parentOf, samePath, valueAt } from '../../../base/value-paths.ts';
import { Composition } from '../../../catalog/composition.ts';
import type { LiveServer } from '../../../catalog/live-server.ts';
import { referenceProblems } from '../../../catalog/references.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import { workflowsOf } from '../../../workflow/definition/load-documents.ts';
import type { Problem } from '../../../workflow/definition/problems.ts';
import { toolNames } from './runnable-draft.ts';

/** Another server that calls or includes a tool which a draft no longer has, or sends an argument that is gone. */
export interface Dependent {
  id: string;
  /** Each reference that would lead nowhere, as `shop/find` or `shop/find(city)`, with its new name if it has one. */
  references: { from: string; to?: string }[];
  /** Its file as it is and with the renames in it, if they are all that it needs. */
  update?: { expected: string; source: string };
}

/** Tools' new keys by their old ones, as the editor saw them renamed. */
export const renamedSchema = z.record(z.string(), z.string());
type Renamed = z.output<typeof renamedSchema>;

function renamedReferences(live: LiveServer | undefined, draft: LiveServer, known: Renamed): Map<string, string> {
  const [before, after] = [live?.definition?.file, draft.definition?.file];
  if (!before || !after) return new Map();
  const [oldNames, newNames] = [toolNames(before), toolNames(after)];
  return new Map(
    [
      ...renamedTools(before.data, after.data),
      ...Object.entries(known).filter(([, key]) => Object.hasOwn(newNames, key)),
    ].flatMap(([old, key]) =>
      [old, oldNames[old]].map((name) => [`${draft.id}/${name}`, `${draft.id}/${newNames[key]}`] as const),
    ),
  );
}

/** One use that a draft breaks, and the edit that mends it if it is only a rename. */
interface Break {
  from: string;
  to?: string;
  edit?: Edit;
}

function mapAt(value: unknown, path: Path): PlainObject {
  const found = valueAt(value, path);
  return isPlainObject(found) ? found : {};
}

/** Of the arguments that a `call` step sends, those that its tool took `before` and does not take `after`. */
function brokenArguments(data: unknown, { path, reference }: ToolReference, before: unknown, after: unknown): Break[] {
  const argsPath = [...parentOf(path), 'args'];
  const [sent, was, is] = [mapAt(data, argsPath), mapAt(before, ['properties']), mapAt(after, ['properties'])];
  return Object.keys(was).flatMap((old, index): Break[] => {
    if (!Object.hasOwn(sent, old) || Object.hasOwn(is, old)) return [];
    const from = `${reference}(${old})`;
    // A renamed field keeps its place and its schema. Anything else may be another field altogether.
    const key = Object.keys(is)[index];
    if (!key || Object.hasOwn(was, key) || Object.hasOwn(sent, key) || !sameValue(was[old], is[key])) return [{ from }];
    return [{ from, to: `${reference}(${key})`, edit: { op: 'rename', path: [...argsPath, old], key } }];
  });
}

export function dependentsOf({ catalog, reloader }: Runtime, draft: LiveServer, known: Renamed = {}): Dependent[] {
  const servers = new Map([...catalog.servers, [draft.id, draft]]);
  const composition = new Composition(servers);
  const renamed = renamedReferences(catalog.servers.get(draft.id), draft, known);

  function breaksOf(use: ToolReference, data: unknown, problems: Problem[]): Break[] {
    const { path, reference: from } = use;
    const isLost = from.startsWith(`${draft.id}/`) && problems.some((problem) => samePath(problem.path, path));
    const to = isLost ? renamed.get(from) : undefined;
    const before = catalog.composition.find(from)?.listing.inputSchema;
    const after = composition.find(to ?? from)?.listing.inputSchema;
    const inArguments = after ? brokenArguments(data, use, before, after) : [];
    if (!isLost) return inArguments;
    return [{ from, to, edit: to ? { op: 'set', path, value: to } : undefined }, ...inArguments];
  }

  return [...servers.values()].flatMap((other): Dependent[] => {
    const { id, definition } = other;
    if (other === draft || !definition) return [];
    const { data } = definition.file;
    const problems = referenceProblems(other, servers, composition);
    const { tools, resources, prompts } = definition;
    const calls = [...tools, ...resources, ...prompts].flatMap(workflowsOf).flatMap((workflow) => workflow.calls);
    const breaks = [...includeReferences(data), ...calls].flatMap((use) => breaksOf(use, data, problems));
    if (breaks.length === 0) return [];
    const references = [...new Map(breaks.map(({ from, to }) => [from, { from, to }])).values()];
    const edits = breaks.flatMap(({ edit }) => edit ?? []);
    const expected = definition.source;
    if (edits.length < breaks.length || reloader.files.get(id)?.source !== expected) return [{ id, references }];
    return [{ id, references, update: { expected, source: applyEdits(expected, edits) } }];
  });
}

/** Publishes each update, once the renamed tools are live. Gives the reason for each that was refused. */
export async function updateDependents(runtime: Runtime, dependents: Dependent[], identity: Identity) {
  const failures: { id: string; message: string }[] = [];
  for (const { id, update } of dependents) {
    if (!update) continue;
    await new Publisher(runtime)
      .save(id, update.source, { identity, expected: update.expected })
      .catch((error) => failures.push({ id, message: messageOf(error) }));
  }
  return failures;
}
