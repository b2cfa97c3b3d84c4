import type { Identity } from '../../access/identity.ts';
import { noteDeletions, prepareReplacement, takeId } from '../../access/reused-ids.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { limitsSchema } from '../../base/limits.ts';
import { envFileName } from '../../base/paths.ts';
import { Secrets } from '../../base/secrets.ts';
import { upstreamsOf } from '../../runtime/upstreams.ts';
import { SCHEMA_LINE } from '../../runtime/workspace/editor-schema.ts';
import type { Workspace } from '../../runtime/workspace/workspace.ts';
import { markOtherVersionsRemoved } from '../../store/server-history.ts';
import type { Store } from '../../store/store.ts';
import { loadServer, serverFileName } from '../../workflow/definition/load-server.ts';
import { invalidDefinition, isError } from '../../workflow/definition/problems.ts';
import type { Publisher } from '../publish/publisher.ts';
import type { Imported } from './imported.ts';
import { withOwnVariables } from './own-variables.ts';
import { importRecord, type MergedServer, mergeImport } from './update/update-import.ts';

/** Where an import goes. With a publisher it is live at once; without one, no other server file is even loaded. */
export interface Destination {
  workspace: Workspace;
  publisher?: Publisher;
  /** Left out for a workspace that has never run. */
  store?: Store;
}

export interface ImportPlan {
  imported: Imported;
  merged: MergedServer[];
}

/** The variables to write. An empty one is there to be filled in, so it must not blank a value. */
async function newSecrets(workspace: Workspace, { secrets }: Imported) {
  const env = await workspace.env();
  return Object.entries(secrets)
    .filter(([name, value]) => env[name] === undefined || (value !== '' && value !== env[name]))
    .map(([name, value]) => ({ name, value, replaces: env[name] !== undefined }));
}

/** The files and variables that saving an import would replace. */
export async function replacedBy({ workspace }: Destination, imported: Imported): Promise<string[]> {
  const [files, secrets] = await Promise.all([workspace.servers(), newSecrets(workspace, imported)]);
  return [
    ...imported.servers.filter(({ id }) => files.has(id)).map(({ id }) => serverFileName(id)),
    ...secrets.filter(({ replaces }) => replaces).map(({ name }) => `${name} in ${envFileName()}`),
  ];
}

/** What saving would write. Under `update`, a server that has a file is merged into it. */
export async function planImport(destination: Destination, given: Imported, update = false): Promise<ImportPlan> {
  const imported = await withOwnVariables(destination, given, update);
  return update ? mergeImport(destination.workspace, imported) : { imported, merged: [] };
}

/** Writes an import's server files and variables. Unless all of it can be written, nothing is. Gives what was saved. */
export async function saveImported(
  destination: Destination,
  given: Imported,
  { identity, overwrite, update }: { identity: Identity; overwrite?: boolean; update?: boolean },
): Promise<Imported & Pick<ImportPlan, 'merged'>> {
  const { workspace, publisher, store } = destination;
  const { imported, merged } = await planImport(destination, given, update);
  if (imported.servers.length === 0) {
    const reasons = imported.skipped.map(({ what, reason }) => `\n  ${what}: ${reason}`).join('');
    throw new PatchbayError('invalid_request', `There is no server to import.${reasons}`);
  }
  const replaced = overwrite || update ? [] : await replacedBy(destination, imported);
  if (replaced.length > 0) {
    const remedy = publisher ? 'Update it, allow it to overwrite' : 'Add --update to merge or --force to overwrite';
    throw new PatchbayError(
      'conflict',
      `This would replace ${replaced.join(', ')}, so nothing was written. ${remedy}, or import under another name.`,
    );
  }
  const files = imported.servers.map(
    ({ id, source }) =>
      merged.find((one) => one.id === id) ?? {
        id,
        source: SCHEMA_LINE + source,
        expected: overwrite ? undefined : null,
      },
  );
  // An edited file may use plug-ins, which are not loaded here.
  for (const { id, source } of imported.servers) await assertLoads(workspace, id, source);

  const before = await workspace.servers();
  const secrets = Object.fromEntries((await newSecrets(workspace, imported)).map(({ name, value }) => [name, value]));
  const env = { ...(await workspace.env()) };
  const notes = [...imported.notes];
  if (store && files.some(({ id }) => !before.has(id))) {
    // No process may have seen the old file go.
    await noteDeletions(store, [...before.keys()]);
    for (const { id } of files) notes.push(...(await takeId(store, id)));
  }
  const replacements = [];
  for (const file of store && !update ? files.filter(({ id }) => before.has(id)) : []) {
    // A file that is broken says nothing of where its last good version leads.
    const texts = [before.get(file.id), (await store?.versions.lastGood(file.id))?.source];
    const known = texts.flatMap((text) => upstreamsOf(text ?? '', env));
    if (upstreamsOf(file.source, { ...env, ...secrets }).some((one) => !known.includes(one))) replacements.push(file);
  }
  // Access ends before the write, so a file that would be refused must be found first.
  for (const { id, source } of replacements) {
    const problems = (await publisher?.check(id, source))?.problems;
    if (problems?.some(isError)) throw invalidDefinition(problems);
  }
  const undo = await imported.prepare?.();
  const ended: string[] = [];
  for (const { id } of replacements) {
    const clauses = store ? await prepareReplacement(store, id) : [];
    ended.push(...clauses);
    notes.push(...clauses.map((what) => `"${id}" now leads somewhere else, so ${what}.`));
  }
  const written: string[] = [];
  try {
    for (const { id, source, expected } of files) {
      await (publisher?.save(id, source, { identity, expected }) ?? workspace.writeServer(id, source, expected));
      written.push(id);
    }
    // Last, because it is the one write that cannot be taken back.
    if (Object.keys(secrets).length > 0)
      await (publisher?.setSecrets(secrets, identity) ?? workspace.setSecrets(secrets));
  } catch (error) {
    for (const id of written) await workspace.writeServer(id, before.get(id) ?? null);
    await undo?.();
    if (ended.length === 0) throw error;
    const { code, message } = toPatchbayError(error);
    throw new PatchbayError(
      code,
      `${message} Nothing was imported, but access had already ended: ${ended.join('; ')}.`,
    );
  }
  if (store) for (const { id, source } of replacements) await markOtherVersionsRemoved(store.db, id, source);
  for (const { id, source } of imported.servers)
    await workspace.writeImport(id, importRecord(source, imported.options));
  return { ...imported, notes, merged };
}

async function assertLoads({ dir }: Workspace, id: string, source: string): Promise<void> {
  const surroundings = { workspaceDir: dir, env: {}, limits: limitsSchema.parse({}), secrets: new Secrets() };
  const { definition, problems } = await loadServer(id, source, surroundings);
  if (!definition) throw invalidDefinition(problems);
}
