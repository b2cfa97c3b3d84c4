import { setTimeout as sleep } from 'node:timers/promises';
import { Cancellation } from '../../../../base/cancellation.ts';
import { messageOf, PatchbayError } from '../../../../base/errors.ts';
import { TableCollector, tableFrom } from '../explore/table-collector.ts';
import { connectionLost, noRoomForRows, refusedBy, tooManyRows } from '../failures.ts';
import { RowCollector, RowsTooLarge, rowsFrom } from '../row-collector.ts';
import type { Query, QueryResult } from '../sql-database.ts';
import { CONNECT_TIMEOUT_MS, type Driver, type DriverConnection, type RowSink } from './driver.ts';

const INTERRUPT_TRIES = 5;
const INTERRUPT_PAUSE_MS = 200;
/** On the wire, bytes are hexadecimal and each cell has a header, so it may carry more than the rows take. */
const WIRE_BYTES_PER_BYTE = 2;
const WIRE_ALLOWANCE = 2 ** 20;

export interface LeaseTerms {
  name: string;
  maxBytes: number;
  driver: Driver;
}

interface Stakes {
  write: boolean;
  /** The work is final once the server has done it, so a lost reply leaves its outcome unknown. */
  commits: boolean;
}

const ENOUGH_ROWS = new PatchbayError('cancelled', 'No more rows are wanted.');
const HARMLESS: Stakes = { write: false, commits: false };

/** A connection while one caller has it. Work that is given up is stopped on the server, and the connection with it. */
export class Lease {
  readonly #connection: DriverConnection;
  readonly #terms: LeaseTerms;
  #dropped: Promise<void> | undefined;
  /** A lone read has left the connection as it found it. */
  isClean = false;

  constructor(connection: DriverConnection, terms: LeaseTerms) {
    this.#connection = connection;
    this.#terms = terms;
  }

  async do<T>(
    work: (connection: DriverConnection) => Promise<T>,
    cancellation: Cancellation,
    stakes = HARMLESS,
  ): Promise<T> {
    const { name, driver } = this.#terms;
    const { socket } = this.#connection;
    cancellation.throwIfCancelled();
    if (this.#dropped || socket.destroyed) throw connectionLost(name, 'it had already closed', false);
    const running = work(this.#connection);
    try {
      return await cancellation.race(running);
    } catch (error) {
      if (error === cancellation.reason) this.#dropped = this.#stop(running);
      if (error === cancellation.reason || error instanceof PatchbayError) throw error;
      const refusal = driver.refusal(error);
      if (refusal) throw refusedBy(name, refusal.message, refusal.code, refusal.verdict, stakes.write);
      socket.destroy();
      throw connectionLost(name, messageOf(error), stakes.commits);
    }
  }

  /** `place` is where the query stands: by itself, in a transaction, or as a read in one that may write. */
  async query(query: Query, outer: Cancellation, place: 'alone' | 'inside' | 'guarded'): Promise<QueryResult> {
    const { maxBytes } = this.#terms;
    const { socket } = this.#connection;
    const commits = query.write && place === 'alone';
    const cancellation = new Cancellation();
    const unlink = outer.onCancel((reason) => cancellation.cancel(reason));
    const collector = new RowCollector(maxBytes, query.allowance);
    const explain = (error: unknown): PatchbayError =>
      error instanceof RowsTooLarge ? tooManyRows(maxBytes, commits) : noRoomForRows(error, commits);
    const sink: RowSink = (write) => {
      if (cancellation.reason) return;
      try {
        write(collector);
      } catch (error) {
        cancellation.cancel(explain(error));
        socket.destroy();
      }
    };
    // Drivers gather a whole row before they show it, and one row can be a gigabyte.
    const firstByte = socket.bytesRead + WIRE_ALLOWANCE;
    const watch = (): void => sink((rows) => rows.charge((socket.bytesRead - firstByte) / WIRE_BYTES_PER_BYTE));
    const run = async (connection: DriverConnection): Promise<number> => {
      if (place === 'guarded') return connection.guardedQuery(query, sink);
      if (place === 'inside' || query.write) return connection.query(query, sink);
      this.isClean = (await connection.read(query, sink)) && !cancellation.reason;
      return 0;
    };
    socket.on('data', watch);
    try {
      if (query.table) {
        const { text, table: terms } = query;
        const gathered = new TableCollector(terms.maxRows, maxBytes);
        const read = {
          text,
          terms,
          collector: gathered,
          inTransaction: place !== 'alone',
          abandon: () => cancellation.cancel(ENOUGH_ROWS),
        };
        const reading = this.do((connection) => connection.readTable(read), cancellation);
        this.isClean = await reading.catch((error) => (error === ENOUGH_ROWS ? false : Promise.reject(error)));
        const json = gathered.finish();
        query.allowance?.take(json.length);
        return { rows: [], changes: 0, table: tableFrom(json) };
      }
      const changes = await this.do(run, cancellation, { write: query.write, commits });
      try {
        return { rows: rowsFrom(collector.finish(), collector.exactCells, query.allowance), changes };
      } catch (error) {
        throw explain(error);
      }
    } finally {
      socket.off('data', watch);
      unlink();
    }
  }

  /** Leaves the connection as good as new, or else closed. */
  async clean(): Promise<void> {
    const { socket } = this.#connection;
    if (this.#dropped || socket.destroyed) return this.#dropped;
    const timer = setTimeout(() => socket.destroy(), CONNECT_TIMEOUT_MS);
    await this.#connection.reset().catch(() => socket.destroy());
    clearTimeout(timer);
  }

  /** A request to stop is ignored if it arrives just before the query starts, so it is repeated until that ends. */
  async #stop(running: Promise<unknown>): Promise<void> {
    const ended = running.then(
      () => true,
      () => true,
    );
    try {
      for (let tries = 0; tries < INTERRUPT_TRIES; tries++) {
        await this.#connection.interrupt();
        if (await Promise.race([ended, sleep(INTERRUPT_PAUSE_MS, false)])) break;
      }
    } catch {
      // The server is out of reach, so closing the connection is all that is left to do.
    }
    this.#connection.socket.destroy();
  }
}
