import { matchesGlob, splitReference } from '../base/glob.ts';
import type { Catalog } from '../catalog/catalog.ts';
import { type Composition, isIncluded } from '../catalog/composition.ts';
import type { LiveServer } from '../catalog/live-server.ts';

type Dependencies = ReadonlyMap<string, ReadonlySet<string>>;

const known = new WeakMap<Composition, Dependencies>();

/** For each server, the ids of those that it calls or includes, directly or through others. They need not exist. */
export function dependenciesIn(catalog: Catalog): Dependencies {
  const dependencies =
    known.get(catalog.composition) ?? new Map([...catalog.servers].map(([id, server]) => [id, needs(catalog, server)]));
  known.set(catalog.composition, dependencies);
  return dependencies;
}

/** It follows tools and not whole servers: calling one tool of a server does not need what its other tools need. */
function needs({ servers, composition }: Catalog, server: LiveServer): Set<string> {
  const followed = new Set<string>();

  function follow(reference: string): void {
    if (followed.has(reference)) return;
    followed.add(reference);
    const [id, name] = splitReference(reference);
    const other = servers.get(id);
    if (!other || other.settings.disabled) return;
    const isPattern = name.includes('*');
    const { index } = composition.of(other);
    const entries = isPattern ? index.all.filter((entry) => isIncluded(name, entry)) : [index.find(name) ?? []].flat();
    for (const { tool } of entries) tool.calls?.forEach(follow);
    if (!isPattern && entries[0]?.server === other) return;
    for (const include of other.settings.include ?? []) {
      const [from, glob] = splitReference(include);
      // A server that is away lists no tools, so any that the pattern could bring from it count.
      if (name === '*' || matchesGlob(name, glob)) follow(include);
      else if (matchesGlob(glob, name) && (entries.length === 0 || entries.some(comesFrom(from))))
        follow(`${from}/${name}`);
    }
  }

  const comesFrom = (id: string) => (entry: { key: string }) => composition.find(`${id}/${entry.key}`) !== undefined;

  if (server.settings.disabled) return new Set();
  follow(`${server.id}/*`);
  const { resources = [], prompts = [] } = server.definition ?? {};
  for (const { workflow, completions } of [...resources, ...prompts]) {
    for (const steps of [workflow, ...completions.values()])
      if (!Array.isArray(steps)) for (const { reference } of steps.calls) follow(reference);
  }
  return new Set([...followed].map((reference) => splitReference(reference)[0]).filter((id) => id !== server.id));
}
