import { existsSync } from 'node:fs';
import { valueAt } from '../../base/value-paths.ts';
import { upstreamsOf } from '../../runtime/upstreams.ts';
import { layered } from '../../runtime/workspace/env-file.ts';
import { stateDirOf } from '../../runtime/workspace/state-dir.ts';
import type { Workspace } from '../../runtime/workspace/workspace.ts';
import { listSources } from '../../store/server-history.ts';
import { openSqliteBackend, sqliteFile } from '../../store/sqlite-backend.ts';
import { Store } from '../../store/store.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';
import { YamlFile } from '../../workflow/definition/yaml-file.ts';
import type { Imported } from './imported.ts';

/** The folder's own store, if it has one yet. */
export async function openOwnStore(dir: string): Promise<Store | undefined> {
  const stateDir = stateDirOf(dir);
  return existsSync(sqliteFile(stateDir)) ? Store.open(() => openSqliteBackend(stateDir)) : undefined;
}

/**
 * An import names its variables after its id, so one may still hold the secret of an earlier server. Each such variable
 * gets a new name, and the old value stays where it is. Only a file that is replaced by one with the same addresses,
 * or updated, hands its variables on.
 */
export async function withOwnVariables(
  { workspace, store }: { workspace: Workspace; store?: Store },
  imported: Imported,
  isUpdate = false,
): Promise<Imported> {
  const env = layered(process.env, await workspace.env());
  const names = Object.keys(imported.secrets);
  if (names.length === 0) return imported;
  const files = await workspace.servers();
  let own = imported;
  for (const { id, source } of imported.servers) {
    const current = files.get(id);
    // The import's record is the only trace of a file that was deleted before it had ever loaded.
    const earlier = [...files.values(), ...(await workspace.imports(id)).values()];
    if (store) earlier.push(...(await listSources(store.db, id)));
    const handsOn =
      current !== undefined &&
      (isUpdate || addressesOf(current, env) === addressesOf(source, layered(env, imported.secrets)));
    for (const name of names.filter((one) => nameIn(source, one) === one)) {
      const value = imported.secrets[name];
      // A value that the import gives takes the place of the one that its file had.
      const kept =
        current !== undefined && (handsOn || value) && !(`${name}_2` in imported.secrets) && nameIn(current, name);
      if (kept) own = renamed(own, name, kept);
      if (
        kept ||
        !env[name] ||
        env[name] === value ||
        (value && current !== undefined) ||
        !earlier.some((text) => nameIn(text, name))
      )
        continue;
      let count = 2;
      while (env[`${name}_${count}`] || `${name}_${count}` in own.secrets) count++;
      own = renamed(own, name, `${name}_${count}`);
      if (value) continue;
      own.notes.push(
        `${name} is the secret of an earlier server, so ${id} reads ${name}_${count}. If the old value is right for it too, copy it there.`,
      );
    }
  }
  return own;
}

/** The name under which a file reads this variable: its own or, failing that, one that it was given in its place. */
const nameIn = (source: string, name: string): string | undefined =>
  [...source.matchAll(new RegExp(`\\benv\\.(${name}(_\\d+)?)\\b`, 'g'))].map(([, found]) => found).sort()[0];

/** Where a file sends its secrets. */
function addressesOf(source: string, env: Env): string {
  const connections = valueAt(new YamlFile('', source).data, ['connections']) ?? {};
  return JSON.stringify([upstreamsOf(source, env), JSON.stringify(connections).match(/"tokenUrl":"[^"]*"/g)]);
}

function renamed(imported: Imported, from: string, to: string): Imported {
  const { servers, secrets, notes } = imported;
  return {
    ...imported,
    servers: servers.map((server) => ({
      ...server,
      source: server.source.replace(new RegExp(`\\benv\\.${from}\\b`, 'g'), `env.${to}`),
    })),
    secrets: Object.fromEntries(Object.entries(secrets).map(([name, value]) => [name === from ? to : name, value])),
    notes: notes.map((note) => note.replace(new RegExp(`\\b${from}\\b`, 'g'), to)),
  };
}
