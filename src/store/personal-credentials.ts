import type { Db } from './backend.ts';
import type { GrantColumns } from './grants.ts';

/** One caller's credential for one connection of one server. */
export interface CredentialRow extends GrantColumns {
  caller_id: string;
  /** The caller's email or name, for admins to read. */
  caller: string;
  server: string;
  connection: string;
  /** A digest of where the credential may be sent. */
  audience: string;
  /** Null while a first sign-in is under way, and once the provider has ended it. */
  connected_at: number | null;
  /** Set while the upstream's last answer to it was a refusal. */
  refused_at: number | null;
}

export type CredentialFilter = Partial<Pick<CredentialRow, 'id' | 'caller_id' | 'server' | 'connection'>>;

const SUMMARY = [
  'id',
  'caller_id',
  'caller',
  'server',
  'connection',
  'audience',
  'connected_at',
  'refused_at',
] as const;
export type CredentialSummary = Pick<CredentialRow, (typeof SUMMARY)[number]>;

const tables = (db: Db) => db.withTables<{ personal_credentials: CredentialRow }>();

export function listCredentials(db: Db, filter: CredentialFilter = {}): Promise<CredentialSummary[]> {
  const rows = tables(db).selectFrom('personal_credentials').select(SUMMARY);
  return rows
    .where((where) => where.and(filter))
    .orderBy('server')
    .orderBy('connection')
    .orderBy('caller')
    .execute();
}

/** Gives the rows that this very statement removed, so that of two processes only one audits each. */
export function deleteCredentials(db: Db, filter: CredentialFilter): Promise<CredentialSummary[]> {
  const rows = tables(db).deleteFrom('personal_credentials');
  return rows
    .where((where) => where.and(filter))
    .returning(SUMMARY)
    .execute();
}
