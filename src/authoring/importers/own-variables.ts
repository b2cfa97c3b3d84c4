import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { valueAt } from '../../base/value-paths.ts';
import { readText } from '../../runtime/workspace/read-text.ts';
import { openStateDir, stateDirOf } from '../../runtime/workspace/state-dir.ts';
import type { Workspace } from '../../runtime/workspace/workspace.ts';
import { listSources } from '../../store/server-history.ts';
import { openSqliteBackend, sqliteFile } from '../../store/sqlite-backend.ts';
import { Store } from '../../store/store.ts';
import { YamlFile } from '../../workflow/definition/yaml-file.ts';
import type { Imported } from './imported.ts';

const importedText = (stateDir: string, id: string): string => join(stateDir, 'imported', `${id}.yaml`);

/** The command stores no version, so this is the only trace of a file that is deleted before it has ever loaded. */
export function keepImportedText(dir: string, id: string, source: string): void {
  const file = importedText(openStateDir(dir), id);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, source);
}

/** The folder's own store, if it has one yet. */
export async function openOwnStore(dir: string): Promise<Store | undefined> {
  const stateDir = stateDirOf(dir);
  return existsSync(sqliteFile(stateDir)) ? Store.open(() => openSqliteBackend(stateDir)) : undefined;
}

/**
 * An import names its variables after its id, so one may still hold the secret of an earlier server. Each such variable
 * gets a new name, and the old value stays where it is. Only a file that is replaced by one with the same addresses
 * hands its variables on.
 */
export async function withOwnVariables(
  { workspace, store }: { workspace: Workspace; store?: Store },
  imported: Imported,
): Promise<Imported> {
  const env = { ...process.env, ...(await workspace.env()) };
  const blanks = Object.keys(imported.secrets).filter((name) => !imported.secrets[name]);
  if (blanks.length === 0) return imported;
  const files = await workspace.servers();
  let own = imported;
  for (const { id, source } of imported.servers) {
    const current = files.get(id);
    const earlier = [...files.values(), readText(importedText(stateDirOf(workspace.dir), id)) ?? ''];
    if (store) earlier.push(...(await listSources(store.db, id)));
    const handsOn = current !== undefined && addressesOf(current) === addressesOf(source);
    for (const name of blanks.filter((blank) => nameIn(source, blank) === blank)) {
      const kept = handsOn && nameIn(current, name);
      if (kept) own = renamed(own, name, kept);
      if (kept || !env[name] || !earlier.some((text) => nameIn(text, name))) continue;
      let count = 2;
      while (env[`${name}_${count}`] || `${name}_${count}` in own.secrets) count++;
      own = renamed(own, name, `${name}_${count}`);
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
function addressesOf(source: string): string {
  const { data } = new YamlFile('', source);
  const connections = Object.values(valueAt(data, ['connections']) ?? {}).map((connection) =>
    valueAt(connection, ['http']),
  );
  const service = ['url', 'command', 'args'].map((key) => valueAt(data, ['service', key]));
  const tokenUrls = JSON.stringify(valueAt(data, ['connections']) ?? {}).match(/"tokenUrl":"[^"]*"/g);
  return JSON.stringify([connections, service, tokenUrls]);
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
