import { setTimeout as sleep } from 'node:timers/promises';
import { Cancellation } from '../../../../base/cancellation.ts';
import { messageOf, PatchbayError } from '../../../../base/errors.ts';
import { TableCollector, type TableTerms, tableFrom } from '../explore/table-collector.ts';
import { connectionLost, noRoomForRows, refusedBy, tooManyRows } from '../failures.ts';
import { RowCollector, RowsTooLarge, rowsFrom } from '../row-collector.ts';
import type { Query, QueryResult } from '../sql-database.ts';
import { CONNECT_TIMEOUT_MS, type Driver, type DriverConnection, type RowSink } from './driver.ts';

const INTERRUPT_TRIES = 5;
const INTERRUPT_PAUSE_MS = 200;
/** On the wire, bytes are hexadecimal and each cell has a header, so it may carry more than the rows take. */
const WIRE_BYTES_PER_BYTE = 2;
const WIRE_ALLOWANCE = 2 ** 20;

interface Terms {
  name: string;
  maxBytes: number;
  driver: Driver;
}

type Place = 'alone' | 'inside' | 'guarded';

interface Stakes {
  write: boolean;
  /** The work is final once the server has done it, so a lost reply leaves its outcome unknown. */
  commits: boolean;
}

const ENOUGH_ROWS = new PatchbayError('cancelled', 'No more rows are wanted.');
const HARMLESS: Stakes = { write: false, commits: false };

/** A connection that callers take in turn. Work that is given up is stopped on the server, and the connection with it. */
export class PooledConnection {
  readonly driven: DriverConnection;
  /** When it was last given back; 0 while it is new. */
  idleSince = 0;
  /** The latest lone read has left it as it found it. */
  isClean = false;
  readonly #terms: Terms;
  #dropped: Promise<void> | undefined;
  #onData: (() => void) | undefined;

  constructor(driven: DriverConnection, terms: Terms) {
    this.driven = driven;
    this.#terms = terms;
    driven.socket.on('data', () => this.#onData?.());
  }

  async do<T>(
    work: (connection: DriverConnection) => Promise<T>,
    cancellation: Cancellation,
    stakes = HARMLESS,
  ): Promise<T> {
    const { name, driver } = this.#terms;
    const { socket } = this.driven;
    cancellation.throwIfCancelled();
    if (this.#dropped || socket.destroyed) throw connectionLost(name, 'it had already closed', false);
    const running = work(this.driven);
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
  async query(query: Query, outer: Cancellation, place: Place): Promise<QueryResult> {
    const { maxBytes } = this.#terms;
    const { socket } = this.driven;
    const commits = query.write && place === 'alone';
    const cancellation = new Cancellation();
    const unlink = outer.onCancel((reason) => cancellation.cancel(reason));
    const collector = new RowCollector(maxBytes, query.allowance);
    const sink: RowSink = (write) => {
      if (cancellation.reason) return;
      try {
        write(collector);
      } catch (error) {
        cancellation.cancel(this.#explainSize(error, commits));
        socket.destroy();
      }
    };
    // Drivers gather a whole row before they show it, and one row can be a gigabyte.
    const firstByte = socket.bytesRead + WIRE_ALLOWANCE;
    this.#onData = () => sink((rows) => rows.charge((socket.bytesRead - firstByte) / WIRE_BYTES_PER_BYTE));
    this.isClean = false;
    try {
      if (query.table) return await this.#readTable(query, query.table, cancellation, place);
      const run = (driven: DriverConnection): Promise<number | boolean> => {
        if (place === 'guarded') return driven.guardedQuery(query, sink);
        return place === 'inside' || query.write ? driven.query(query, sink) : driven.read(query, sink);
      };
      const outcome = await this.do(run, cancellation, { write: query.write, commits });
      this.isClean = outcome === true && !cancellation.reason;
      const changes = typeof outcome === 'number' ? outcome : 0;
      try {
        return { rows: rowsFrom(collector.finish(), collector.exactCells, query.allowance), changes };
      } catch (error) {
        throw this.#explainSize(error, commits);
      }
    } finally {
      this.#onData = undefined;
      unlink();
    }
  }

  async #readTable(query: Query, terms: TableTerms, cancellation: Cancellation, place: Place): Promise<QueryResult> {
    const collector = new TableCollector(terms.maxRows, this.#terms.maxBytes);
    const abandon = (): void => cancellation.cancel(ENOUGH_ROWS);
    const read = { text: query.text, terms, collector, inTransaction: place !== 'alone', abandon };
    const reading = this.do((driven) => driven.readTable(read), cancellation);
    this.isClean = await reading.catch((error) => (error === ENOUGH_ROWS ? false : Promise.reject(error)));
    const json = collector.finish();
    query.allowance?.take(json.length);
    return { rows: [], changes: 0, table: tableFrom(json) };
  }

  #explainSize(error: unknown, commits: boolean): PatchbayError {
    return error instanceof RowsTooLarge ? tooManyRows(this.#terms.maxBytes, commits) : noRoomForRows(error, commits);
  }

  /** Leaves the connection as good as new, or else closed. */
  async clean(): Promise<void> {
    const { socket } = this.driven;
    if (this.#dropped || socket.destroyed) return this.#dropped;
    const timer = setTimeout(() => socket.destroy(), CONNECT_TIMEOUT_MS);
    await this.driven.reset().catch(() => socket.destroy());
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
        await this.driven.interrupt();
        if (await Promise.race([ended, sleep(INTERRUPT_PAUSE_MS, false)])) break;
      }
    } catch {
      // The server is out of reach, so closing the connection is all that is left to do.
    }
    this.driven.socket.destroy();
  }
}
