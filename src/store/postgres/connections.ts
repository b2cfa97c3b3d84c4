import pg from 'pg';
import { PatchbayError } from '../../base/errors.ts';
import { PostgresClient } from '../../base/postgres-client.ts';

/** Patchbay's tables stay apart from whatever else is in the database. */
export const SCHEMA = 'patchbay';

const CONNECT_MS = 5000;
const ANSWER_MS = 10_000;

const SESSION = `
  set search_path = ${SCHEMA};
  set lock_timeout = '10s';
  set idle_in_transaction_session_timeout = '60s';
  set jit = off`;

/** Times and counts are bigint, and all far below 2^53. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);
types.setTypeParser(pg.types.builtins.NUMERIC, Number);

function clientConfig(url: string): pg.ClientConfig {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new PatchbayError(
      'invalid_request',
      'PATCHBAY_DATABASE_URL is not a PostgreSQL address. Write it as postgres://user:password@host:5432/database.',
    );
  }
  return {
    connectionString: url,
    fallback_application_name: 'patchbay',
    connectionTimeoutMillis: CONNECT_MS,
    keepAlive: true,
    types,
  };
}

/** A connection outside the pool, whose queries fail when they get no answer. */
export const newClient = (url: string): pg.Client =>
  new PostgresClient({ ...clientConfig(url), query_timeout: ANSWER_MS }).on('error', () => {});

export const prepareSession = (client: pg.ClientBase): Promise<unknown> => client.query(SESSION);

/** Closes a connection without a goodbye, which a server that has vanished would never answer. */
export const drop = (client: pg.Client): void => void client.connection.stream.destroy();

export interface DroppablePool {
  pool: pg.Pool;
  /** Fails every query in flight, which could otherwise wait on a silent network for many minutes. */
  dropAll(): void;
}

export function createPool(url: string, max: number): DroppablePool {
  const pool = new pg.Pool({
    ...clientConfig(url),
    Client: PostgresClient,
    max,
    onConnect: prepareSession,
    allowExitOnIdle: true,
  });
  const clients = new Set<pg.Client>();
  // A lost connection fails its query, or is replaced if it was idle.
  const ignore = (): void => {};
  pool.on('error', ignore);
  pool.on('connect', (client) => clients.add(client.on('error', ignore) as unknown as pg.Client));
  pool.on('remove', (client) => clients.delete(client as unknown as pg.Client));
  return { pool, dropAll: () => clients.forEach(drop) };
}

/** False when the server only refused one statement. After a failover the old server is read-only, which counts too. */
export const isConnectionFault = (error: unknown): boolean =>
  !(error instanceof pg.DatabaseError) || /^(08|57P|25P03|25006)/.test(error.code ?? '');
