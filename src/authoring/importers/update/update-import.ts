import { PatchbayError } from '../../../base/errors.ts';
import type { PlainObject } from '../../../base/exact-json.ts';
import { suggestName } from '../../../base/nearest-name.ts';
import { importFileName } from '../../../runtime/workspace/shared/file-names.ts';
import type { Workspace } from '../../../runtime/workspace/workspace.ts';
import { serverFileName } from '../../../workflow/definition/load-server.ts';
import type { Imported } from '../imported.ts';
import { type FileChanges, mergeFile } from './merge-file.ts';

const OPTIONS_LINE = /^# Options: (\{.*\})\s*$/m;

/** What is kept of an import, so that the next one can tell people's edits from the source's changes. */
export const importRecord = (source: string, options: PlainObject = {}): string =>
  `# What the last import wrote. "patchbay import --update" compares with it, so commit it and do not edit it.\n# Options: ${JSON.stringify(options)}\n${source}`;

const isGiven = (value: unknown): boolean => (Array.isArray(value) ? value.length > 0 : Boolean(value));

/** An update that forgot `--read-only` would add every write, so the last import's options hold unless they are given. */
export async function withLastOptions<Options extends { id: string }>(
  workspace: Workspace,
  given: Options,
): Promise<Options> {
  const files = await workspace.servers();
  if (!files.has(given.id)) {
    const remedy = `${suggestName(given.id, files.keys())} To add it, import it without updating.`.trim();
    throw new PatchbayError('not_found', `There is no ${serverFileName(given.id)} to update. ${remedy}`);
  }
  const [, json = '{}'] = OPTIONS_LINE.exec((await workspace.imports(given.id)).get(given.id) ?? '') ?? [];
  const last = Object.entries(JSON.parse(json)).filter(([key]) => !isGiven(given[key as keyof Options]));
  return { ...given, ...Object.fromEntries(last) };
}

export interface MergedServer {
  id: string;
  /** The file's whole new text. */
  source: string;
  /** Its text as it was merged, which must still be there when the new one is written. */
  expected: string;
  changes: FileChanges;
}

/** Merges each server that has a file already. An update never changes a variable that has a value. */
export async function mergeImport(
  workspace: Workspace,
  given: Imported,
): Promise<{ imported: Imported; merged: MergedServer[] }> {
  const [files, env] = await Promise.all([workspace.servers(), workspace.env()]);
  const notes = given.notes.filter((note) => !env[/^Set (\w+) in /.exec(note)?.[1] ?? '']);
  const merged: MergedServer[] = [];
  for (const { id, source: next } of given.servers) {
    const own = files.get(id);
    if (own === undefined) continue;
    const base = (await workspace.imports(id)).get(id);
    const { source, changes } = mergeFile(serverFileName(id), { base: base ?? '', own, next });
    merged.push({ id, source, expected: own, changes });
    if (changes.conflicts.length === 0) continue;
    const cause = base ? '' : `There was no ${importFileName(id)}, so every difference counts as an edit. `;
    notes.push(`${cause}Each conflict is left as it was. The source's version is now in ${importFileName(id)}.`);
  }
  // What `prepare` makes, such as a reader's new password, has to be saved.
  const secrets = Object.entries(given.secrets).filter(([name]) => given.prepare || env[name] === undefined);
  for (const [name, value] of Object.entries(given.secrets))
    if (value && !given.prepare && env[name] && env[name] !== value) notes.push(`${name} keeps the value that it has.`);
  return { imported: { ...given, notes, secrets: Object.fromEntries(secrets) }, merged };
}
