import type { Db } from './backend.ts';
import type { VersionRow } from './tables.ts';

// What the stored versions say about servers that came and went.

/** Every id that has a stored text, and whether all of its texts belong to a deleted server. */
export async function listKnownServers(db: Db): Promise<{ id: string; deleted: boolean }[]> {
  const rows = await db
    .selectFrom('versions')
    .select(({ fn }) => ['server', fn.min('removed').as('removed')])
    .groupBy('server')
    .execute();
  return rows.map(({ server, removed }) => ({ id: server, deleted: !!removed }));
}

/** The newest text under an id, even if its server was deleted. */
export function findLatestVersion(db: Db, server: string): Promise<VersionRow | undefined> {
  return db
    .selectFrom('versions')
    .selectAll()
    .where('server', '=', server)
    .orderBy('version', 'desc')
    .limit(1)
    .executeTakeFirst();
}

export async function listSources(db: Db, server: string): Promise<string[]> {
  const rows = await db.selectFrom('versions').select('source').where('server', '=', server).execute();
  return rows.map(({ source }) => source);
}

/** Marks every text under an id but this one as a deleted server's. */
export async function markOtherVersionsRemoved(db: Db, server: string, source: string): Promise<void> {
  await db
    .updateTable('versions')
    .set({ removed: 1 })
    .where('server', '=', server)
    .where('source', '<>', source)
    .execute();
}

/** Forgets a server's sign-ins to its service, and says whether it had any. */
export async function deleteServiceGrants(db: Db, server: string): Promise<boolean> {
  const grants = db.withTables<{ service_grants: { id: string } }>().deleteFrom('service_grants');
  return (await grants.where('id', 'like', `${server} %`).executeTakeFirstOrThrow()).numDeletedRows > 0;
}
