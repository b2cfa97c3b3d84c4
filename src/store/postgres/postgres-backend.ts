import { Kysely, sql } from 'kysely';
import { PatchbayError } from '../../base/errors.ts';
import type { Backend, Db } from '../backend.ts';
import { newProcessTag } from '../run-id.ts';
import type { Tables } from '../tables.ts';
import { createPool, SCHEMA } from './connections.ts';
import { StoreDialect } from './dialect.ts';
import { HeartbeatConnection } from './heartbeat-connection.ts';
import { forgetLongDead, isAlive } from './liveness.ts';
import { assertOwnSessions } from './pooler.ts';
import { PostgresBus } from './postgres-bus.ts';
import { postgresSizes } from './postgres-sizes.ts';

const POOL_SIZE = 8;

const lockNamed = (name: string) => sql`hashtextextended(${`patchbay ${name}`}, 0)`;

/** The store that replicas share. */
export async function openPostgresBackend(url: string): Promise<Backend> {
  await assertOwnSessions(url);
  const processTag = newProcessTag();
  const { pool, dropAll } = createPool(url, POOL_SIZE);
  const heartbeat = new HeartbeatConnection(url, processTag).on('down', dropAll);
  const db = new Kysely<Tables>({ dialect: new StoreDialect(pool, () => heartbeat.failure) });
  const bus = new PostgresBus(db, heartbeat, processTag);
  return {
    kind: 'postgres',
    db,
    bus,
    sizes: postgresSizes(db),
    processTag,
    outage: () => heartbeat.failure,
    exclusively: (work) =>
      db.transaction().execute(async (transaction) => {
        // Another replica's migration may take long.
        await sql`set local lock_timeout = 0`.execute(transaction);
        await sql`select pg_advisory_xact_lock(${lockNamed('exclusive')})`.execute(transaction);
        return work(transaction);
      }),
    prepare: createSchema,
    start: () => bus.start(),
    isAlive: async (tag) => tag === processTag || isAlive(db, tag),
    tidy: (work) =>
      db.connection().execute(async (holder) => {
        const { rows } = await sql`select where pg_try_advisory_lock(${lockNamed('tidy')})`.execute(holder);
        if (rows.length === 0) return;
        try {
          await bus.removeOld();
          await forgetLongDead(db);
          await work();
        } finally {
          await sql`select pg_advisory_unlock(${lockNamed('tidy')})`.execute(holder);
        }
      }),
    async close() {
      bus.stop();
      await heartbeat.close();
      await db.destroy();
    },
  };
}

async function createSchema(db: Db): Promise<void> {
  const { rows } = await sql<{ encoding: string; exists: boolean }>`
    select current_setting('server_encoding') as encoding, to_regnamespace(${SCHEMA}) is not null as exists`.execute(
    db,
  );
  const [{ encoding, exists } = { encoding: 'unknown', exists: false }] = rows;
  if (encoding !== 'UTF8' && encoding !== 'SQL_ASCII') {
    throw new PatchbayError(
      'store_unavailable',
      `The database in PATCHBAY_DATABASE_URL has the encoding ${encoding}, which cannot hold every text. Create one with the encoding UTF8.`,
    );
  }
  // Asked first, so that a role that was given the schema needs no right to create one.
  if (!exists) await db.schema.createSchema(SCHEMA).execute();
}
