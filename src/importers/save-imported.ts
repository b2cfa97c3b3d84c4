import type { Identity } from '../access/identity.ts';
import { PatchbayError } from '../base/errors.ts';
import { serverFileName } from '../definition/load-server.ts';
import type { Runtime } from '../runtime/runtime.ts';
import type { Imported } from './imported.ts';

/** The files and variables that saving an import would replace. */
export async function replacedBy(runtime: Runtime, { servers, secrets }: Imported): Promise<string[]> {
  const [files, env] = await Promise.all([runtime.workspace.servers(), runtime.workspace.env()]);
  const variables = Object.entries(secrets).filter(([name, value]) => value && env[name] && env[name] !== value);
  return [
    ...servers.filter(({ id }) => files.has(id)).map(({ id }) => serverFileName(id)),
    ...variables.map(([name]) => `${name} in .env`),
  ];
}

/** Writes an import's variables and server files. Unless all of it can be written, nothing is. */
export async function saveImported(
  runtime: Runtime,
  imported: Imported,
  { identity, overwrite }: { identity: Identity; overwrite?: boolean },
): Promise<void> {
  const { publisher, workspace } = runtime;
  const replaced = overwrite ? [] : await replacedBy(runtime, imported);
  if (replaced.length > 0) {
    throw new PatchbayError(
      'conflict',
      `This would replace ${replaced.join(', ')}. Choose another id, or allow it to overwrite.`,
    );
  }
  for (const { id, source } of imported.servers) await (await publisher.draft(id, source, identity)).retire();

  // An empty variable is one to fill in, so it must not blank a value that is there.
  const env = await workspace.env();
  const secrets = Object.entries(imported.secrets).filter(([name, value]) => value || !env[name]);
  if (secrets.length > 0) await publisher.setSecrets(Object.fromEntries(secrets), identity);
  for (const { id, source } of imported.servers)
    await publisher.save(id, source, { identity, expected: overwrite ? undefined : null });
}
