import { setTimeout as sleep } from 'node:timers/promises';
import { CURRENT_MS } from '../store/backend.ts';
import { listKeys, replaceKeyGrants } from '../store/keys.ts';
import { deleteServiceGrants, findLatestVersion, listKnownServers } from '../store/server-history.ts';
import type { Store } from '../store/store.ts';
import { mcpPath } from './addresses.ts';
import { Audit } from './audit.ts';
import { credentialsChanged, localIdentity } from './identity.ts';
import { Keys, type StoredGrants, serverOf } from './keys.ts';
import { OAuthItems } from './oauth/items.ts';
import { removeCredentials } from './personal-credentials.ts';

// Access is given to a server, not to its id. A file may vanish for a moment, as when git changes branch, so what was
// given is only suspended when it goes, and ends when a different text takes its id.

/** Called with the ids that have a file. Every other server counts as deleted from now on. */
export async function noteDeletions(store: Store, present: string[]): Promise<void> {
  await store.versions.keepOnly(present);
  const known = await listKnownServers(store.db);
  const deleted = known.filter(({ id, deleted }) => deleted && !present.includes(id)).map(({ id }) => id);
  if (deleted.length === 0) return;
  await changeKeys(store, ({ allow = [], suspended = [] }) => {
    const more = deleted.filter((id) => !suspended.includes(id) && allow.some((one) => serverOf(one) === id));
    return more.length > 0 ? { suspended: [...suspended, ...more] } : undefined;
  });
}

/**
 * Called before a server goes live under an id that had none. With the very `source` of a deleted server, it is that
 * server, put back. Gives a sentence for each thing that ended.
 */
export async function takeId(store: Store, id: string, source?: string): Promise<string[]> {
  const last = await findLatestVersion(store.db, id);
  if (!last?.removed) return [];
  if (last.source !== source) {
    const ended = await endAccess(store, id, ({ suspended = [] }) => suspended.includes(id));
    return ended.map((what) => `"${id}" is not the server that was deleted under that id, so ${what}.`);
  }
  await changeKeys(store, ({ suspended }) =>
    suspended?.includes(id) ? { suspended: suspended.filter((other) => other !== id) } : undefined,
  );
  return [];
}

/**
 * Called before another server is written over the file. By the time that it resolves, no process accepts what has
 * ended. Gives a clause for each such thing.
 */
export async function prepareReplacement(store: Store, id: string): Promise<string[]> {
  const ended = await endAccess(store, id, ({ allow = [] }) => allow.some((pattern) => serverOf(pattern) === id));
  // After this long, another process has either heard of the change or stopped trusting its cache.
  if (ended.length > 0) await sleep(CURRENT_MS);
  return ended;
}

async function endAccess(store: Store, id: string, wasGiven: (grants: StoredGrants) => boolean): Promise<string[]> {
  const ended: string[] = [];
  const emptied: string[] = [];
  await changeKeys(store, (grants, name) => {
    if (!wasGiven(grants)) return undefined;
    const { allow = [], suspended } = grants;
    const kept = allow.filter((pattern) => serverOf(pattern) !== id);
    if (kept.length === 0) {
      emptied.push(name);
      return undefined;
    }
    ended.push(`the key "${name}" does not reach it`);
    return { allow: kept, suspended: suspended?.filter((other) => other !== id) };
  });

  for (const name of emptied) {
    await new Keys(store).revoke(name).catch((error) => {
      // Another replica may have come first.
      if (error.code !== 'not_found') throw error;
    });
    ended.push(`the key "${name}", which reached nothing else, was revoked`);
  }
  for (const name of await new OAuthItems(store).removeAllAt(mcpPath(id))) {
    await new Audit(store).record(localIdentity(), 'client.disconnected', name, { server: id });
    ended.push(`the client "${name}" was disconnected`);
  }
  if (await deleteServiceGrants(store.db, id)) ended.push("the old service's sign-in was forgotten");
  if (await removeCredentials(store, { server: id }, localIdentity(), 'the server was replaced'))
    ended.push("callers' own credentials for it were removed");
  return ended;
}

async function changeKeys(
  { db, bus }: Store,
  change: (grants: StoredGrants, name: string) => StoredGrants | undefined,
): Promise<void> {
  let changed = false;
  for (const key of await listKeys(db)) {
    const grants: StoredGrants = JSON.parse(key.grants);
    const changes = change(grants, key.name);
    if (!changes) continue;
    await replaceKeyGrants(db, key, JSON.stringify({ ...grants, ...changes }));
    changed = true;
  }
  if (changed) await credentialsChanged(bus);
}
