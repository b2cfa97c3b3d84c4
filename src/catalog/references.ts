import { splitReference } from '../base/glob.ts';
import { suggestName } from '../base/nearest-name.ts';
import type { Path } from '../base/source-place.ts';
import type { ServerDefinition } from '../workflow/definition/load-server.ts';
import type { Problem } from '../workflow/definition/problems.ts';
import { type Composition, isIncluded } from './composition.ts';
import type { LiveServer } from './live-server.ts';

/** Checks a file's `call` steps and `include` lines against the servers that would be live beside it. */
export function referenceProblems(
  server: LiveServer,
  servers: ReadonlyMap<string, LiveServer>,
  composition: Composition,
): Problem[] {
  const { definition } = server;
  if (!definition || server.settings.disabled) return [];
  const problems: Problem[] = [];
  const report = (path: Path, message: string, remedy: string): void => {
    problems.push(definition.file.problemAt('error', path, message, remedy));
  };
  const check = (reference: string, path: Path, exists: (other: LiveServer, name: string) => boolean): void => {
    const [id, name] = splitReference(reference);
    const other = servers.get(id);
    if (!other || other.access === 'admin') {
      const ids = [...servers.values()].filter(({ access }) => access !== 'admin').map((known) => known.id);
      report(path, `There is no server "${id}", or its file does not load.`, suggestName(id, ids));
      return;
    }
    const { index, sources } = composition.of(other);
    // A hosted service's tools are known only while it is up, and may change.
    const unknowable = [...sources].some(({ settings }) => settings.service || settings.disabled);
    if (unknowable || exists(other, name)) return;
    report(
      path,
      `The server "${id}" has no tool "${name}".`,
      suggestName(
        name,
        index.all.map((entry) => entry.listing.name),
      ),
    );
  };
  for (const { reference, path } of callsOf(definition)) check(reference, path, () => !!composition.find(reference));
  for (const [index, pattern] of (server.settings.include ?? []).entries()) {
    if (includes(servers, splitReference(pattern)[0], server.id, new Set())) {
      report(['include', index], `"${pattern}" leads back to this server.`, 'Remove one include in the circle.');
    } else {
      check(pattern, ['include', index], (other, glob) =>
        composition.of(other).index.all.some((entry) => isIncluded(glob, entry)),
      );
    }
  }
  for (const { includeIndex, name, from } of composition.of(server).collisions) {
    report(
      ['include', includeIndex],
      `The tool "${name}" is already here, from "${from}".`,
      'Narrow the pattern, or rename one of the two.',
    );
  }
  return problems;
}

function callsOf({ tools, resources, prompts }: ServerDefinition): readonly { reference: string; path: Path }[] {
  const completions = [...resources, ...prompts].flatMap((entry) => [...entry.completions.values()]);
  const workflows = [...[...tools, ...resources, ...prompts].map((entry) => entry.workflow), ...completions];
  return workflows.flatMap((workflow) => (Array.isArray(workflow) ? [] : workflow.calls));
}

function includes(servers: ReadonlyMap<string, LiveServer>, from: string, target: string, seen: Set<string>): boolean {
  if (from === target) return true;
  if (seen.has(from)) return false;
  seen.add(from);
  return (servers.get(from)?.settings.include ?? []).some((pattern) =>
    includes(servers, splitReference(pattern)[0], target, seen),
  );
}
