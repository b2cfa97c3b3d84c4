import { matchesGlob, splitReference } from '../../base/glob.ts';
import type { Path } from '../../base/source-place.ts';
import type { PublishedTool } from '../../catalog/endpoint.ts';
import { distinct, type Finding, type ServerInPlace } from './finding.ts';
import { admitsAllOf, type PlacedRules, rulesOn, toolItem } from './placed-rules.ts';
import { schemaChanges } from './schema-changes.ts';

export const BREAKS = 'Breaks callers:';

/** What worked for callers of the live version, and would not with the next. */
export function breakingChanges(live: ServerInPlace, next: ServerInPlace): Finding[] {
  if (live.server.settings.disabled) return [];
  const findings = next.server.settings.disabled
    ? [{ path: ['disabled'], message: 'the server is disabled.', remedy: 'Move its callers first.' }]
    : [...serverChanges(live, next), ...toolChanges(live, next), ...documentChanges(live, next)];
  return distinct(findings).map((finding) => ({ ...finding, message: `${BREAKS} ${finding.message}` }));
}

function* serverChanges(live: ServerInPlace, { server: next }: ServerInPlace): Generator<Finding> {
  const { access, settings } = live.server;
  if (access === 'public' && next.access !== 'public')
    yield { path: ['access'], message: 'the server was public, and now needs a key.', remedy: 'Give out keys first.' };
  yield* narrowedRules(rulesOn(live.server), rulesOn(next));
  if (settings.service && !next.settings.service)
    yield { path: [], message: "the hosted service's tools are gone.", remedy: 'Keep "service", or move its callers.' };
  const hosts = new Set([...live.composition.of(live.server).sources].flatMap((one) => one.settings.service && one.id));
  for (const pattern of settings.include ?? []) {
    if (!hosts.has(splitReference(pattern)[0]) || next.settings.include?.some((kept) => matchesGlob(kept, pattern)))
      continue;
    yield {
      path: ['include'],
      message: `"${pattern}" is no longer included.`,
      remedy: 'Keep it, or move its callers.',
    };
  }
}

/** A hosted service's tools are known only while it runs, so they are not compared. */
function writtenTools({ server, composition }: ServerInPlace): PublishedTool[] {
  const { all } = composition.of(server).index;
  return all.filter(({ server: { settings }, key }) => Object.hasOwn(settings.tools ?? {}, key));
}

function* toolChanges(live: ServerInPlace, next: ServerInPlace): Generator<Finding> {
  const { index } = next.composition.of(next.server);
  const oldTools = writtenTools(live);
  const oldNames = new Set(oldTools.map(({ listing }) => listing.name));
  const added = writtenTools(next).filter(({ listing }) => !oldNames.has(listing.name));
  const likeness = ({ listing }: PublishedTool): string => listing.description ?? JSON.stringify(listing.inputSchema);
  const newByLikeness = new Map(added.map((entry) => [likeness(entry), entry]));
  const placeOf = (entry: PublishedTool, ...inner: Path): Path =>
    entry.server === next.server ? ['tools', entry.key, ...inner] : ['include'];

  for (const before of oldTools) {
    const { name, inputSchema, outputSchema } = before.listing;
    const after = index.find(name);
    if (!after) {
      const renamed = newByLikeness.get(likeness(before));
      yield renamed
        ? {
            path: placeOf(renamed),
            message: `the tool "${name}" seems to be renamed to "${renamed.listing.name}".`,
            remedy: 'Keep the old name too, as a tool that calls the new one.',
          }
        : {
            path: [before.server === live.server ? 'tools' : 'include'],
            message: `the tool "${name}" is gone.`,
            remedy: 'Keep it until "patchbay runs" shows that nobody calls it.',
          };
      continue;
    }
    yield* narrowedRules(
      rulesOn(live.server, toolItem(live.server, before)),
      rulesOn(next.server, toolItem(next.server, after)),
    );
    for (const { path, field, what, remedy } of schemaChanges('input', inputSchema, after.listing.inputSchema)) {
      const subject = field ? `the argument "${field}"` : 'the input';
      yield { path: placeOf(after, 'input', ...path), message: `${subject} of "${name}" ${what}.`, remedy };
    }
    if (!outputSchema) continue;
    if (!after.listing.outputSchema) {
      yield { path: placeOf(after), message: `"${name}" no longer promises an output.`, remedy: 'Keep its "output".' };
      continue;
    }
    for (const { path, field, what, remedy } of schemaChanges('output', outputSchema, after.listing.outputSchema)) {
      const subject = field ? `"${field}" in the output` : 'the output';
      yield { path: placeOf(after, 'output', ...path), message: `${subject} of "${name}" ${what}.`, remedy };
    }
  }
}

function* documentChanges({ server: live }: ServerInPlace, { server: next }: ServerInPlace): Generator<Finding> {
  const remedy = 'Keep it, or move its callers first.';
  const addresses = new Set(next.definition?.resources.map(({ settings }) => settings.uri ?? settings.folder));
  for (const { key, settings } of live.definition?.resources ?? []) {
    if (!addresses.has(settings.uri ?? settings.folder))
      yield { path: ['resources', key], message: `the resource "${key}" is gone from its address.`, remedy };
  }
  for (const { name, settings } of live.definition?.prompts ?? []) {
    const after = next.definition?.prompts.find((prompt) => prompt.name === name);
    if (!after) yield { path: ['prompts'], message: `the prompt "${name}" is gone.`, remedy };
    for (const [argument, { required }] of Object.entries(after?.settings.arguments ?? {})) {
      if (!after || !required || settings.arguments?.[argument]?.required) continue;
      const message = `the argument "${argument}" of the prompt "${name}" is now required.`;
      yield { path: [...after.path, 'arguments', argument], message, remedy: 'Leave it optional.' };
    }
  }
}

/** A rule shuts nobody out if it admits everyone whom one of the old rules did. */
function* narrowedRules(before: PlacedRules[], after: PlacedRules[]): Generator<Finding> {
  for (const { path, allow } of after) {
    if (!allow || before.some((old) => old.allow && admitsAllOf(allow, old.allow))) continue;
    const message = 'this "allow" admits fewer callers than before.';
    yield { path: [...path, 'allow'], message, remedy: 'Check who still needs access.' };
  }
}
