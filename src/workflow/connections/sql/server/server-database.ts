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
import { PooledConnection } from './pooled-connection.ts';

/** What one kind of database server brings. */
export interface ServerProduct {
  dialect: Dialect;
  loadDriver(url: string): Promise<Driver>;
  /** The product and its version, from what `version()` gives. */
  describeVersion(version: string): string;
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

  query(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    return query.write ? this.#write(query, cancellation) : this.#read(query, cancellation);
  }

  async prepare({ text }: Query, cancellation: Cancellation): Promise<void> {
    const connection = await this.#hold((driven) => driven.ready(), cancellation);
    await connection.do((driven) => driven.prepare(text), cancellation).finally(() => this.#release(connection));
  }

  async begin(write: boolean, cancellation: Cancellation): Promise<Session> {
    const connection = await this.#hold((driven) => driven.begin(write), cancellation);
    return {
      query: (query, during) => connection.query(query, during, write && !query.write ? 'guarded' : 'inside'),
      command: (text) => connection.do((driven) => driven.command(text), cancellation),
      commit: (during) => connection.do((driven) => driven.command('commit'), during, { write, commits: write }),
      end: () => this.#release(connection),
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
      const connection = await this.#take(cancellation);
      try {
        return await connection.query(query, cancellation, 'alone');
      } catch (error) {
        if (!connection.idleSince || !isLoss(error) || !connection.driven.diedIdle()) throw error;
      } finally {
        if (connection.isClean) this.#pool.giveBack(connection);
        else void this.#release(connection);
      }
    }
  }

  /** It is not put in a transaction, since some writes, such as VACUUM, cannot run in one. */
  async #write(query: Query, cancellation: Cancellation): Promise<QueryResult> {
    const connection = await this.#hold((driven) => driven.ready(), cancellation);
    try {
      return await connection.query(query, cancellation, 'alone');
    } finally {
      void this.#release(connection);
    }
  }

  /** The first exchange shows whether a kept connection has died meanwhile, before anything is at stake. */
  async #hold(prepare: (driven: DriverConnection) => Promise<void>, cancellation: Cancellation) {
    for (;;) {
      const connection = await this.#take(cancellation);
      try {
        await connection.do(prepare, cancellation);
        return connection;
      } catch (error) {
        const isNew = !connection.idleSince;
        void this.#release(connection);
        if (!isLoss(error)) throw error;
        if (isNew) throw new PatchbayError(error.code, error.message, { retry: 'unsent' });
      }
    }
  }

  #take(cancellation: Cancellation): Promise<PooledConnection> {
    if (this.#closed) throw connectionClosed(this.#surroundings.name);
    return this.#pool.take(cancellation);
  }

  #release(connection: PooledConnection): Promise<void> {
    const released: Promise<void> = connection.clean().then(() => {
      this.#pool.giveBack(connection);
      this.#releasing.delete(released);
    });
    this.#releasing.add(released);
    return released;
  }

  async #connect(): Promise<PooledConnection> {
    const { name, limits } = this.#surroundings;
    this.#driver ??= this.#product.loadDriver(this.#url);
    const driver = await this.#driver;
    try {
      return new PooledConnection(await driver.connect(), { name, maxBytes: limits.reply, driver });
    } catch (error) {
      // A name with several addresses fails with an AggregateError, which has no message of its own.
      const reason = messageOf(error instanceof AggregateError ? error.errors[0] : error).replace(/\.$/, '');
      const message = `Could not connect to the database "${name}": ${reason}.`;
      if (error instanceof TlsSettingError) throw new PatchbayError('connection_failed', message);
      throw new PatchbayError('connection_failed', `${message} Check its URL, and that the server is running.`, {
        retry: driver.isPermanent(error) ? undefined : 'unsent',
      });
    }
  }
}
