import type { Db } from './backend.ts';

export interface AuditRow {
  id: string;
  at: number;
  actor_id: string;
  actor: string;
  action: string;
  target: string;
  details: string;
}

const tables = (db: Db) => db.withTables<{ audit: AuditRow }>();

export async function insertAuditRow(db: Db, row: AuditRow): Promise<void> {
  await tables(db).insertInto('audit').values(row).execute();
}

/** Newest first. `topic` is the part of an action before its dot, and `before` is an id. */
export function listAuditRows(
  db: Db,
  limit: number,
  { topic, before }: { topic?: string; before?: string },
): Promise<AuditRow[]> {
  let query = tables(db).selectFrom('audit').selectAll().orderBy('id', 'desc');
  if (topic) query = query.where('action', 'like', `${topic}.%`);
  if (before) query = query.where('id', '<', before);
  return query.limit(limit).execute();
}
