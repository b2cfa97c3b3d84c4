import { once } from 'node:events';
import type { Socket } from 'node:net';
import { LRUCache } from 'lru-cache';
import pg from 'pg';
import { PatchbayError } from '../../../base/errors.ts';
import { PostgresClient } from '../../../base/postgres-client.ts';
import type { TableRead } from '../sql/explore/table-collector.ts';
import type { Verdict } from '../sql/failures.ts';
import { readCannot } from '../sql/refusals.ts';
import { CONNECT_TIMEOUT_MS, type Driver, type DriverConnection, type RowSink } from '../sql/server/driver.ts';
import type { Query } from '../sql/sql-database.ts';
import { Reader, UNLOCK } from './postgres-read.ts';
import { Columns, divertRows, type RowListener } from './postgres-rows.ts';

import { dependsOnType, TYPES_QUERY, type TypeCatalogue, toPostgres, typeCatalogue } from './postgres-values.ts';
import { readTable } from './read-table.ts';

const AS_TEXT = { getTypeParser: () => String };
const CHANGING = new Set(['INSERT', 'UPDATE', 'DELETE', 'MERGE']);
/** A broken connection, a shutdown, or an administrator or a timeout ending the session. */
const SESSION_ENDED = /^(08(?!P01)|57P0|25P03|25P04)/;
const VERDICTS: Record<string, Verdict> = { '40001': 'busy', '40P01': 'busy', '55P03': 'busy', '25006': 'read-only' };

/**
 * Asking costs a round trip, so a read in a transaction reuses a recent answer. A lone read reuses any, since it learns
 * in passing whether that was right. A write always asks, in case a column has changed.
 */
const RECENT_PARAMETER_TYPES = { max: 500, ttl: 2000, noDeleteOnStaleGet: true };
const MOST_TRIES = 3;

interface Types {
  catalogue: TypeCatalogue;
  ofParameters: LRUCache<string, number[]>;
}

/** The parts of the driver that its own cancelling uses, and its typings leave out. */
type Backend = pg.Client & { processID: number; secretKey: number };
type Canceller = pg.Connection & {
  connect(portOrPath: number | string, host?: string): void;
  cancel(processId: number, secretKey: number): void;
};

export function postgresDriver(url: string): Driver {
  let types: Types | undefined;
  return {
    async connect() {
      const client = new PostgresClient({
        connectionString: url,
        fallback_application_name: 'patchbay',
        connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
        keepAlive: true,
        keepAliveInitialDelayMillis: CONNECT_TIMEOUT_MS,
        types: AS_TEXT,
      });
      client.on('error', () => client.connection.stream.destroy());
      try {
        await client.connect();
        types ??= { catalogue: await readCatalogue(client), ofParameters: new LRUCache(RECENT_PARAMETER_TYPES) };
        const backend = client as pg.Client as Backend;
        // A pooler makes up the process id that it gives at login.
        const { rows } = await client.query('select pg_catalog.pg_backend_pid() as id');
        return new PostgresConnection(backend, types, Number(rows[0].id) === backend.processID);
      } catch (error) {
        client.connection.stream.destroy();
        throw error;
      }
    },
    refusal(error) {
      if (!(error instanceof pg.DatabaseError) || !error.code || SESSION_ENDED.test(error.code)) return undefined;
      const { code, message, hint } = error;
      const verdict = message.includes('multiple commands') ? 'several statements' : VERDICTS[code];
      return { code, message: hint ? `${message}. ${hint}` : message, verdict };
    },
    isPermanent: (error) => error instanceof pg.DatabaseError && /^(28|3D|42)/.test(error.code ?? ''),
  };
}

async function readCatalogue(client: pg.Client): Promise<TypeCatalogue> {
  return typeCatalogue((await client.query({ text: TYPES_QUERY, rowMode: 'array' })).rows);
}

class PostgresConnection implements DriverConnection {
  readonly socket: Socket;
  readonly #client: Backend;
  readonly #types: Types;
  readonly #reader: Reader;
  #onRow: RowListener | undefined;
  #readMayBeOpen = false;

  constructor(client: Backend, types: Types, hasOwnSession: boolean) {
    this.socket = client.connection.stream as Socket;
    this.#client = client;
    this.#types = types;
    this.#reader = new Reader(client, hasOwnSession);
    divertRows(client.connection, () => this.#reader.onRow ?? this.#onRow);
  }

  async read({ text, values }: Query, sink: RowSink): Promise<boolean> {
    const { ofParameters } = this.#types;
    this.#reader.bound = 0;
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      const parameterTypes = values.some(dependsOnType)
        ? (ofParameters.get(text, { allowStale: true }) ?? (await this.#wantedTypes(text, false)))
        : undefined;
      const { catalogue } = this.#types;
      const bound = values.map((value, index) => toPostgres(value, parameterTypes?.[index] ?? 0, catalogue));
      this.#readMayBeOpen = true;
      const outcome = await this.#reader.read({ text, values: bound, parameterTypes, catalogue, sink });
      this.#readMayBeOpen = outcome !== 'done';
      if (outcome !== 'outdated') return outcome === 'done';
      ofParameters.delete(text);
      await this.reset();
      this.#reader.bound = 0;
    }
    throw new PatchbayError('sql_error', "The query's tables kept changing while it was prepared. Try again.");
  }

  diedIdle(): boolean {
    return this.#reader.bound === 0;
  }

  ready(): Promise<void> {
    return this.command('select 1');
  }

  async command(text: string): Promise<void> {
    await this.#client.query(text);
  }

  async query({ text, values, write }: Query, sink: RowSink): Promise<number> {
    const wanted = values.some(dependsOnType) ? await this.#wantedTypes(text, write) : [];
    const { catalogue } = this.#types;
    const bound = values.map((value, index) => toPostgres(value, wanted[index] ?? 0, catalogue));
    // The extended protocol takes one statement, even when there is nothing to bind.
    const config = { text, rowMode: 'array', queryMode: 'extended' };
    const query = new pg.Query({ ...config, values: bound });
    let columns: Columns | undefined;
    const describe = ({ fields }: { fields: pg.FieldDef[] }): void => {
      columns = new Columns(fields, catalogue);
    };
    this.#client.connection.on('rowDescription', describe);
    this.#onRow = (bytes, offset) => sink((rows) => columns?.writeRow(rows, bytes, offset));
    const [{ command, rowCount }] = (await once(this.#client.query(query), 'end').finally(() => {
      this.#onRow = undefined;
      this.#client.connection.off('rowDescription', describe);
    })) as [pg.QueryResult];
    return CHANGING.has(command) ? (rowCount ?? 0) : 0;
  }

  /** The end of the savepoint makes the transaction writable again, and keeps what `set_config` set. */
  async guardedQuery(query: Query, sink: RowSink): Promise<number> {
    await this.command('set transaction read only');
    const changes = await this.query(query, sink);
    // Up to PostgreSQL 15, a query can reset the mode through set_config.
    const { rows } = await this.#client.query('show transaction_read_only');
    if (rows[0].transaction_read_only === 'on') return changes;
    throw new PatchbayError('sql_error', readCannot('switch that off'));
  }

  async readTable(read: TableRead): Promise<boolean> {
    const { bytesRead } = this.socket;
    this.#readMayBeOpen = true;
    const listen = (onRow: RowListener): void => {
      this.#onRow = onRow;
    };
    await readTable(this.#client, read, listen).finally(() => {
      this.#onRow = undefined;
      this.#reader.bound = Number(this.socket.bytesRead > bytesRead);
    });
    this.#readMayBeOpen = false;
    return true;
  }

  async prepare(text: string): Promise<void> {
    await this.#parameterTypes(text);
  }

  begin(write: boolean): Promise<void> {
    return this.command(write ? 'begin' : 'begin read only');
  }

  async reset(): Promise<void> {
    // These go together, since a pooler lends the session to another client once the transaction has ended. If the
    // user may not unlock, DISCARD does; it fails in turn if the rollback did.
    if (this.#readMayBeOpen || this.#client.getTransactionStatus() !== 'I')
      await this.command(`rollback; ${UNLOCK}`).catch(() => {});
    this.#readMayBeOpen = false;
    this.#reader.forget();
    await this.command('discard all');
  }

  async interrupt(): Promise<void> {
    const { host, port, processID, secretKey } = this.#client;
    const canceller = new pg.Connection() as Canceller;
    const socket = canceller.stream as Socket;
    socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy());
    canceller.on('connect', () => canceller.cancel(processID, secretKey)).on('error', () => socket.destroy());
    if (host.startsWith('/')) canceller.connect(`${host}/.s.PGSQL.${port}`);
    else canceller.connect(port, host);
    await once(socket, 'close');
  }

  end(): void {
    void this.#client.end();
  }

  async #wantedTypes(text: string, write: boolean): Promise<number[]> {
    const recent = write ? undefined : this.#types.ofParameters.get(text);
    if (recent) return recent;
    const wanted = await this.#parameterTypes(text);
    // An array or a domain may have been created since the catalogue was read.
    if (wanted.some((type) => type > this.#types.catalogue.newest)) {
      const catalogue = await readCatalogue(this.#client);
      this.#types.catalogue = { ...catalogue, newest: Math.max(catalogue.newest, ...wanted) };
    }
    this.#types.ofParameters.set(text, wanted);
    return wanted;
  }

  /** The types that the server infers for a statement's parameters. */
  #parameterTypes(text: string): Promise<number[]> {
    const { connection } = this.#client;
    return new Promise((resolve, reject) => {
      let types: number[] = [];
      const note = (message: { dataTypeIDs: number[] }): void => {
        types = message.dataTypeIDs;
      };
      const describe = {
        submit() {
          connection.once('parameterDescription', note);
          connection.parse({ name: '', text, types: [] }, true);
          connection.describe({ type: 'S', name: '' }, true);
          connection.sync();
        },
        handleRowDescription() {},
        handleReadyForQuery: () => resolve(types),
        handleError(error: Error) {
          connection.off('parameterDescription', note);
          reject(error);
        },
      };
      this.#client.query(describe);
    });
  }
}
