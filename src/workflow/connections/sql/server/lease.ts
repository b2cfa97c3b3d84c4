import { setTimeout as sleep } from 'node:timers/promises';
import { Cancellation } from '../../../../base/cancellation.ts';
import { messageOf, PatchbayError } from '../../../../base/errors.ts';
import { TableCollector } from '../explore/table-collector.ts';
import { connectionLost, noRoomForRows, refusedBy, tooManyRows } from '../failures.ts';
import { RowCollector } from '../rows.ts';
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

const HARMLESS: Stakes = { write: false, commits: false };

/** A connection while one caller has it. Work that is given up is stopped on the server, and the connection with it. */
export class Lease {
  readonly #connection: DriverConnection;
  readonly #terms: LeaseTerms;
  #dropped: Promise<void> | undefined;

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
    const keepWithin = (fits: () => boolean): void => {
      if (cancellation.reason) return;
      try {
        if (fits()) return;
        cancellation.cancel(tooManyRows(maxBytes, commits));
      } catch (error) {
        cancellation.cancel(noRoomForRows(error, commits));
      }
      socket.destroy();
    };
    const sink: RowSink = (names, cells, read) => keepWithin(() => collector.add(names, cells, read));
    // Drivers gather a whole row before they show it, and one row can be a gigabyte.
    const firstByte = socket.bytesRead + WIRE_ALLOWANCE;
    const watch = (): void =>
      keepWithin(() => {
        const leastBytes = (socket.bytesRead - firstByte) / WIRE_BYTES_PER_BYTE;
        if (leastBytes <= maxBytes) collector.charge(leastBytes);
        return leastBytes <= maxBytes;
      });
    socket.on('data', watch);
    try {
      if (query.table) {
        const { text, table: terms } = query;
        const gathered = new TableCollector(terms.maxRows, maxBytes);
        const enough = new PatchbayError('cancelled', 'No more rows are wanted.');
        const read = {
          text,
          terms,
          collector: gathered,
          inTransaction: place !== 'alone',
          abandon: () => cancellation.cancel(enough),
        };
        await this.do((connection) => connection.readTable(read), cancellation).catch((error) => {
          if (error !== enough) throw error;
        });
        collector.charge(gathered.bytes);
        return { rows: [], changes: 0, table: gathered.table };
      }
      const run = (connection: DriverConnection) =>
        place === 'guarded' ? connection.guardedQuery(query, sink) : connection.query(query, sink);
      const changes = await this.do(run, cancellation, { write: query.write, commits });
      return { rows: collector.rows, changes };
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
