import type { Cancellation } from '../../../../base/cancellation.ts';
import { TlsSettingError } from '../../../../base/database-tls.ts';
import { messageOf, PatchbayError } from '../../../../base/errors.ts';
import type { ConnectionSurroundings } from '../../connection.ts';
import type { Dialect } from '../dialect.ts';
import { connectionClosed } from '../failures.ts';
import { select } from '../schema.ts';
import type { Query, QueryResult, Session, SqlDatabase } from '../sql-database.ts';
import { ConnectionPool } from './connection-pool.ts';
import type { Driver, DriverConnection } from './driver.ts';
import { Lease } from './lease.ts';

/** What one kind of database server brings. */
export interface ServerProduct {
  dialect: Dialect;
  loadDriver(url: string): Promise<Driver>;
  /** The product and its version, from what `version()` gives. */
  describeVersion(version: string): string;
}

interface Held {
  lease: Lease;
  release(): Promise<void>;
}

const isLoss = (error: unknown): error is PatchbayError =>
  error instanceof PatchbayError && error.code === 'connection_failed';

/** A database on a server. A pooled connection is reset after any use that may have left something in its session. */
export class ServerDatabase implements SqlDatabase {
  readonly #product: ServerProduct;
  readonly #url: string;
  readonly #surroundings: ConnectionSurroundings;
  readonly #pool: ConnectionPool;
  readonly #releasing = new Set<Promise<void>>();
  #driver: Promise<Driver> | undefined;
  #closed = false;

  constructor(product: ServerProduct, url: string, poolSize: number, surroundings: ConnectionSurroundings) {
    this.#product = product;
    this.#url = url;
    this.#surroundings = surroundings;
    this.#pool = new ConnectionPool(surroundings.name, poolSize, () => this.#connect());
  }

  async query(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    if (!query.write) return this.#read(query, cancellation);
    // A write is not put in a transaction, since some, such as VACUUM, cannot run in one.
    const { lease, release } = await this.#hold((connection) => connection.ready(), cancellation);
    try {
      return await lease.query(query, cancellation, 'alone');
    } finally {
      void release();
    }
  }

  async prepare({ text }: Query, cancellation: Cancellation): Promise<void> {
    const { lease, release } = await this.#hold((connection) => connection.ready(), cancellation);
    await lease.do((connection) => connection.prepare(text), cancellation).finally(release);
  }

  async begin(write: boolean, cancellation: Cancellation): Promise<Session> {
    const { lease, release } = await this.#hold((connection) => connection.begin(write), cancellation);
    return {
      query: (query, during) => lease.query(query, during, write && !query.write ? 'guarded' : 'inside'),
      command: (text) => lease.do((connection) => connection.command(text), cancellation),
      commit: (during) => lease.do((connection) => connection.command('commit'), during, { write, commits: write }),
      end: release,
    };
  }

  async test(): Promise<string> {
    const [found] = await select<{ version: string }>(this, 'select version() as version');
    return `Connected to ${this.#product.describeVersion(String(found?.version))}.`;
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#pool.close();
    await Promise.all(this.#releasing);
  }

  async #read(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    for (;;) {
      const { lease, connection, reused } = await this.#take(cancellation);
      try {
        return await lease.query(query, cancellation, 'alone');
      } catch (error) {
        if (!reused || !isLoss(error) || !connection.diedIdle()) throw error;
      } finally {
        if (lease.isClean) this.#pool.giveBack(connection);
        else void this.#release(lease, connection);
      }
    }
  }

  /** The first exchange shows whether a kept connection has died meanwhile, before anything is at stake. */
  async #hold(prepare: (connection: DriverConnection) => Promise<void>, cancellation: Cancellation): Promise<Held> {
    for (;;) {
      const { lease, connection, reused } = await this.#take(cancellation);
      const release = () => this.#release(lease, connection);
      try {
        await lease.do(prepare, cancellation);
        return { lease, release };
      } catch (error) {
        void release();
        if (!isLoss(error)) throw error;
        if (!reused) throw new PatchbayError(error.code, error.message, { retry: 'unsent' });
      }
    }
  }

  async #take(cancellation: Cancellation): Promise<{ lease: Lease; connection: DriverConnection; reused: boolean }> {
    const { name, limits } = this.#surroundings;
    if (this.#closed) throw connectionClosed(name);
    const terms = { name, maxBytes: limits.reply, driver: await this.#loadDriver() };
    const { connection, reused } = await this.#pool.take(cancellation);
    return { lease: new Lease(connection, terms), connection, reused };
  }

  #release(lease: Lease, connection: DriverConnection): Promise<void> {
    const released: Promise<void> = lease.clean().then(() => {
      this.#pool.giveBack(connection);
      this.#releasing.delete(released);
    });
    this.#releasing.add(released);
    return released;
  }

  #loadDriver(): Promise<Driver> {
    this.#driver ??= this.#product.loadDriver(this.#url);
    return this.#driver;
  }

  async #connect(): Promise<DriverConnection> {
    const driver = await this.#loadDriver();
    try {
      return await driver.connect();
    } catch (error) {
      // A name with several addresses fails with an AggregateError, which has no message of its own.
      const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, '');
      const message = `Could not connect to the database "${this.#surroundings.name}": ${reason}.`;
      if (error instanceof TlsSettingError) throw new PatchbayError('connection_failed', message);
      throw new PatchbayError('connection_failed', `${message} Check its URL, and that the server is running.`, {
        retry: driver.isPermanent(error) ? undefined : 'unsent',
      });
    }
  }
}
