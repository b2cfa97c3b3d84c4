import { z } from 'zod';
import type { Identity } from '../../access/identity.ts';
import { messageOf } from '../../base/errors.ts';
import { Composition } from '../../catalog/composition.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { referenceProblems } from '../../catalog/references.ts';
import { applyEdits } from '../../definition/edit/apply-edits.ts';
import type { Edit } from '../../definition/edit/edit.ts';
import { samePath } from '../../definition/edit/paths.ts';
import { renamedTools } from '../../definition/edit/renamed-tools.ts';
import { toolReferences } from '../../definition/edit/tool-references.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { toolNames } from './runnable-draft.ts';

/** Another server that calls or includes a tool which a draft no longer has. */
export interface Dependent {
  id: string;
  /** Each reference that would lead nowhere, with the tool's new name if it was renamed. */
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

export function dependentsOf({ catalog, reloader }: Runtime, draft: LiveServer, known: Renamed = {}): Dependent[] {
  const servers = new Map([...catalog.servers, [draft.id, draft]]);
  const composition = new Composition(servers);
  const renamed = renamedReferences(catalog.servers.get(draft.id), draft, known);
  return [...servers.values()].flatMap((other): Dependent[] => {
    const { id, definition } = other;
    if (other === draft || !definition) return [];
    const problems = referenceProblems(other, servers, composition);
    if (problems.length === 0) return [];
    const broken = toolReferences(definition.file.data).filter(
      ({ path, reference }) =>
        reference.startsWith(`${draft.id}/`) && problems.some((problem) => samePath(problem.path, path)),
    );
    if (broken.length === 0) return [];
    const references = [...new Set(broken.map(({ reference }) => reference))].map((from) => ({
      from,
      to: renamed.get(from),
    }));
    const expected = definition.source;
    if (references.some(({ to }) => !to) || reloader.files.get(id)?.source !== expected) return [{ id, references }];
    const edits = broken.map(({ path, reference }): Edit => ({ op: 'set', path, value: renamed.get(reference) }));
    return [{ id, references, update: { expected, source: applyEdits(expected, edits) } }];
  });
}

/** Publishes each update, once the renamed tools are live. Gives the reason for each that was refused. */
export async function updateDependents({ publisher }: Runtime, dependents: Dependent[], identity: Identity) {
  const failures: { id: string; message: string }[] = [];
  for (const { id, update } of dependents) {
    if (!update) continue;
    await publisher
      .save(id, update.source, { identity, expected: update.expected })
      .catch((error) => failures.push({ id, message: messageOf(error) }));
  }
  return failures;
}
