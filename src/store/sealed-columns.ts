import { type Kysely, sql } from 'kysely';
import type { Backend, Db } from './backend.ts';

type Row = Record<string, string>;

export interface SealedColumn {
  table: string;
  key: string[];
  column: string;
  /** What its values were sealed for. */
  purpose(row: Row): string;
  only?: Backend['kind'];
}

const durable = (table: string, key: string[], ...columns: string[]): SealedColumn[] =>
  columns.map((column) => ({ table, key, column, purpose: () => 'durable runs' }));

export const serviceGrantPurpose = (id: string): string => `service grant ${id}`;
export const credentialPurpose = (id: string): string => `personal credential ${id}`;

/** Everything that is stored under the workspace's secret, for a rotation to seal again. */
export const SEALED_COLUMNS: readonly SealedColumn[] = [
  ...durable('durable_runs', ['id'], 'origin', 'ending'),
  ...durable('questions', ['run', 'key'], 'request', 'answer'),
  ...durable('checkpoints', ['run', 'name'], 'value'),
  { table: 'service_grants', key: ['id'], column: 'sealed', purpose: ({ id = '' }) => serviceGrantPurpose(id) },
  { table: 'personal_credentials', key: ['id'], column: 'sealed', purpose: ({ id = '' }) => credentialPurpose(id) },
  { table: 'shared_files', key: ['name'], column: 'content', purpose: () => 'shared secrets', only: 'postgres' },
];

/** How the header that every sealed value has begins. */
const SEALED = 'eyJhbGciOiJkaXIi%';
const PAGE_ROWS = 50;

const anyTable = (db: Db) => db as unknown as Kysely<Record<string, Row>>;

/** Each row's key and sealed value, holding only a page in memory. */
export async function* sealedRows(db: Db, { table, key, column }: SealedColumn): AsyncGenerator<Row> {
  const keys = sql.join(key.map((name) => sql.ref(name)));
  const first = anyTable(db)
    .selectFrom(table)
    .select([...key, column])
    .where(column, 'like', SEALED)
    .orderBy(keys)
    .limit(PAGE_ROWS);
  for (let rows = await first.execute(); rows.length > 0; ) {
    yield* rows;
    const last = sql.join(key.map((name) => rows.at(-1)?.[name]));
    rows = await first.where(sql<boolean>`(${keys}) > (${last})`).execute();
  }
}

/** Does nothing if a running process has changed the value since `row` was read. */
export async function replaceSealed(db: Db, { table, column }: SealedColumn, row: Row, sealed: string): Promise<void> {
  await anyTable(db)
    .updateTable(table)
    .set({ [column]: sealed })
    .where((where) => where.and(row))
    .execute();
}

const withMarker = (db: Db) => db.withTables<{ secret_in_use: { fingerprint: string } }>();

/** Of the secret that the last rotation moved to. */
export async function readFingerprint(db: Db): Promise<string | undefined> {
  return (await withMarker(db).selectFrom('secret_in_use').selectAll().executeTakeFirst())?.fingerprint;
}

export async function writeFingerprint(transaction: Db, fingerprint: string): Promise<void> {
  await withMarker(transaction).deleteFrom('secret_in_use').execute();
  await withMarker(transaction).insertInto('secret_in_use').values({ fingerprint }).execute();
}
