import { isAlias } from 'yaml';
import { envFileName } from '../../base/paths.ts';
import { valueAt } from '../../base/value-paths.ts';
import type { ServerFile } from '../../runtime/reloader.ts';
import { type Kinds, writtenRulesOf } from '../../workflow/definition/kinds.ts';
import type { Problem } from '../../workflow/definition/problems.ts';
import { YamlFile } from '../../workflow/definition/yaml-file.ts';
import type { Written } from '../../workflow/written.ts';
import { type Credential, findCredentials, HIDDEN } from '../edit/credentials.ts';
import { YamlText } from '../edit/yaml-text.ts';

const secretsOf = (source: string, written: Written): string[] =>
  findCredentials(new YamlFile('', source, written).data, written).map(({ secret }) => secret);

const IF_NO_SECRET = "If it is no secret, write it as ${{ 'text' }}.";

/**
 * Viewers can read a file, its versions and the drafts that were debugged, so a credential that a text would bring in is
 * an error. One that a saved file already has is a warning: refusing it would hide nothing, and block every other edit.
 */
export function credentialProblems(file: YamlFile, saved: ReadonlyMap<string, ServerFile>, kinds: Kinds): Problem[] {
  const written = writtenRulesOf(kinds);
  return findCredentials(file.data, written).map(({ path, secret, step }) => {
    const isSaved = [...saved.values()].some(
      ({ source }) => source.includes(secret) && secretsOf(source, written).includes(secret),
    );
    const remedy = step
      ? `Put it in ${envFileName()}, and have a connection send it as \${{ env.NAME }}.`
      : `Put it in ${envFileName()}, and write \${{ env.NAME }} here.`;
    const message = `"${path.at(-1)}" holds a credential, which every viewer could read.`;
    return file.problemAt(isSaved ? 'warning' : 'error', path, message, `${remedy} ${IF_NO_SECRET}`);
  });
}

/** A file's text with its credentials hidden, as far as its YAML can be read. */
export function withoutCredentials(source: string, kinds: Kinds): string {
  const text = YamlText.of(source);
  let found: Credential[];
  try {
    found = findCredentials(text.value, writtenRulesOf(kinds));
  } catch {
    return source;
  }
  const edits = found.flatMap(({ path, secret }) => {
    const node = text.node(path);
    const [start, end] = (isAlias(node) ? node.resolve(text.document) : node)?.range ?? [];
    const hidden = JSON.stringify(String(valueAt(text.value, path)).replaceAll(secret, HIDDEN));
    return start === undefined || end === undefined ? [] : [[start, { end, hidden }] as const];
  });
  let shown = source;
  for (const [start, { end, hidden }] of [...new Map(edits)].sort(([a], [b]) => b - a))
    shown = shown.slice(0, start) + hidden + (/\r?\n$/.exec(source.slice(start, end))?.[0] ?? '') + shown.slice(end);
  // What is left stands in a comment, or behind an alias of a whole map.
  return found.reduce((rest, { secret }) => (secret.length < 8 ? rest : rest.replaceAll(secret, HIDDEN)), shown);
}
