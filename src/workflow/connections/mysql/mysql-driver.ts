import type { Socket } from 'node:net';
import { promisify } from 'node:util';
import mysql from 'mysql2';
import { PatchbayError } from '../../../base/errors.ts';
import { parseJson, writeJson } from '../../../base/exact-json.ts';
import type { TableRead } from '../sql/explore/table-collector.ts';
import type { Verdict } from '../sql/failures.ts';
import { sameJson } from '../sql/json-comparison.ts';
import { CONNECT_TIMEOUT_MS, type Driver, type DriverConnection, type RowSink } from '../sql/server/driver.ts';
import type { Query } from '../sql/sql-database.ts';
import { Cast, unbindable } from '../sql/values.ts';
import { mayBeRounded, WIDE_DECIMALS, withExactKeys } from './long-keys.ts';
import { connectMysql, socketOf } from './mysql-connect.ts';
import { respelt, unsafeNumbers } from './mysql-json.ts';
import { StatelessReads, usesSession } from './mysql-state.ts';
import { PreparedStatements } from './mysql-statements.ts';
import { AS_STORED, toMysql } from './mysql-values.ts';
import { readTable } from './read-table.ts';

/** A shutdown, a killed connection, and a timeout for idling. */
const SESSION_ENDED = new Set([1053, 1927, 4031]);
/** Access denied in its three forms, and an unknown database. */
const PERMANENT = new Set([1044, 1045, 1698, 1049]);
/**
 * By default `group_concat` is cut with only a warning: at 1 KiB on MySQL, and at 1 MiB on MariaDB. So is a value that
 * its column cannot hold, on a server that is not strict.
 */
const SET_UP = `set names utf8mb4, autocommit = 1, group_concat_max_len = ${2 ** 30},
  sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_TRANS_TABLES')`;
/** A session waits in this mode. DROP and its like would end a read-only transaction, and then run. */
const READ_ONLY = 'set session transaction read only';
const READ_WRITE = 'set session transaction read write';
const LONG_REST_MS = 1000;
const JOINS_ROWS = /group_concat|json_(array|object)agg/i;
const VALUE_CUT = 1260;
const CANNOT_BE_PREPARED = 1295;
const VERDICTS: Record<number, Verdict> = { 1205: 'busy', 1213: 'busy', 1792: 'read-only' };

export function mysqlDriver(url: string): Driver {
  const stateless = new StatelessReads();
  const connect = async (): Promise<MysqlConnection> => {
    const connection = await connectMysql(url, {
      ...AS_STORED,
      connectTimeout: CONNECT_TIMEOUT_MS,
      keepAliveInitialDelay: CONNECT_TIMEOUT_MS,
      // Otherwise the driver compiles a row parser from column names.
      disableEval: true,
      flags: ['-LOCAL_FILES', '-MULTI_STATEMENTS'],
    });
    const opened = new MysqlConnection(connection, connect, stateless);
    await opened.setUp();
    return opened;
  };
  return {
    connect,
    refusal(error) {
      const { sqlState, errno = 0, code, message } = error as mysql.QueryError;
      if (!sqlState || SESSION_ENDED.has(errno)) return undefined;
      return { code: code ?? String(errno), message, verdict: VERDICTS[errno] };
    },
    isPermanent: (error) => PERMANENT.has((error as mysql.QueryError).errno ?? 0),
  };
}

class MysqlConnection implements DriverConnection {
  readonly socket: Socket;
  readonly #connection: mysql.Connection;
  readonly #connectAgain: () => Promise<MysqlConnection>;
  readonly #stateless: StatelessReads;
  #statements: PreparedStatements;
  /** The lone read that the next reset is for. */
  #lastRead: Query | undefined;
  /** Stateless reads still leave their warnings and row counts. */
  #hasRead = false;
  #restingSince = performance.now();
  #atLastRead = { restedMs: 0, bytesRead: 0 };

  constructor(connection: mysql.Connection, connectAgain: () => Promise<MysqlConnection>, stateless: StatelessReads) {
    this.socket = socketOf(connection);
    this.#connection = connection;
    this.#connectAgain = connectAgain;
    this.#stateless = stateless;
    this.#statements = new PreparedStatements(connection);
  }

  async setUp(): Promise<void> {
    await this.command(SET_UP);
    await this.command(READ_ONLY);
  }

  async read(query: Query, sink: RowSink): Promise<boolean> {
    const stateless = this.#stateless.has(query.text) ?? false;
    this.#atLastRead = { restedMs: performance.now() - this.#restingSince, bytesRead: this.socket.bytesRead };
    if (!stateless && this.#hasRead && usesSession(query.text)) await this.#clear();
    await this.query(query, sink);
    this.#restingSince = performance.now();
    this.#hasRead = true;
    this.#lastRead = stateless ? undefined : query;
    return stateless;
  }

  /** A killed query ends its connection without a word too, so silence alone does not show it. */
  diedIdle(): boolean {
    const { restedMs, bytesRead } = this.#atLastRead;
    return this.socket.bytesRead === bytesRead && (restedMs > LONG_REST_MS || this.socket.errored !== null);
  }

  ready(): Promise<void> {
    return this.command(READ_WRITE);
  }

  async prepare(text: string): Promise<void> {
    try {
      await this.#connection.promise().prepare(text);
      this.#connection.unprepare(text);
    } catch (error) {
      if ((error as mysql.QueryError).errno !== CANNOT_BE_PREPARED) throw error;
    }
  }

  command(text: string): Promise<void> {
    return new Promise((resolve, reject) =>
      this.#connection.query(text, (error) => (error ? reject(error) : resolve())),
    );
  }

  async query(query: Query, sink: RowSink): Promise<number> {
    if (query.write) await this.#refuseRoundedJson(query.values);
    const text = query.values.some(mayBeRounded) ? await this.#withExactKeys(query) : query.text;
    const executing = this.#statements.execute(text, this.#bind(query), sink);
    const { changes, warned } = await executing.catch(async (error: mysql.QueryError) => {
      if (error.errno !== CANNOT_BE_PREPARED || !query.write || query.values.length > 0) throw error;
      // Such as CREATE FUNCTION or USE. With no values and multiple statements off, its text is as safe.
      await this.command(query.text);
      return { changes: 0, warned: true };
    });
    if (!warned || !JOINS_ROWS.test(query.text)) return changes;
    const [warnings] = await this.#connection.promise().query('show warnings');
    if (!(warnings as unknown[][]).some(([, code]) => code === VALUE_CUT)) return changes;
    const cause = "A value joined from many rows is larger than the database's max_allowed_packet, and was cut.";
    throw new PatchbayError('limit_exceeded', `${cause} Select the rows themselves, or raise that setting.`);
  }

  #withExactKeys({ text, values }: Query): Promise<string> {
    return withExactKeys(text, values, this.#isMariadb, async () => {
      const [rows] = await this.#connection.promise().query(WIDE_DECIMALS);
      return (rows as string[][]).flat();
    });
  }

  /** MySQL would round without a warning, so it is asked first what it makes of the numbers. */
  async #refuseRoundedJson(values: unknown[]): Promise<void> {
    const numbers = values.flatMap((one) =>
      one instanceof Cast && one.type === 'json' ? unsafeNumbers(one.value) : [],
    );
    if (numbers.length === 0 || this.#isMariadb) return;
    const [rows] = await this.#connection.promise().execute('select cast(? as json)', [writeJson(respelt(numbers))]);
    const stored: unknown[] = parseJson(String((rows as unknown[][])[0]?.[0]));
    const changed = numbers.findIndex((number, at) => !sameJson(number, stored[at]));
    if (changed < 0) return;
    const cause = `MySQL's JSON would store ${String(numbers[changed]).slice(0, 100)} as ${stored[changed]}`;
    throw unbindable(cause, 'Round the number, or send it as text.');
  }

  /** MariaDB keeps JSON as the text that it was given. */
  get #isMariadb(): boolean {
    const { _handshakePacket } = this.#connection as unknown as { _handshakePacket: { serverVersion: string } };
    return _handshakePacket.serverVersion.includes('MariaDB');
  }

  #bind({ values }: Query): unknown[] {
    const isMariadb = this.#isMariadb;
    return values.map((value) => toMysql(value, isMariadb));
  }

  /** MySQL cannot make part of a transaction read-only, so whatever a function that the read called changed is undone. */
  async guardedQuery(query: Query, sink: RowSink): Promise<number> {
    await this.command('savepoint patchbay_read');
    await this.query(query, sink);
    await this.command('rollback to savepoint patchbay_read');
    return 0;
  }

  async readTable(read: TableRead): Promise<boolean> {
    this.#atLastRead = { restedMs: performance.now() - this.#restingSince, bytesRead: this.socket.bytesRead };
    // Such as FOUND_ROWS() would tell of another caller's read.
    if (!read.inTransaction && this.#hasRead) await this.#clear();
    await readTable(this.#connection, read, this.#isMariadb);
    this.#restingSince = performance.now();
    return false;
  }

  async begin(write: boolean): Promise<void> {
    if (write) await this.command(READ_WRITE);
    await this.command('start transaction');
  }

  /** The caller of a read does not wait for this. */
  async reset(): Promise<void> {
    const read = this.#lastRead;
    this.#lastRead = undefined;
    if (read === undefined) return this.#clear();
    const connection = this.#connection.promise();
    const ask = async (text: string, values: string[]) => (await connection.query(text, values))[0] as unknown[][];
    if (this.#stateless.has(read.text) ?? (await this.#stateless.find(read.text, ask))) return;
    await this.#clear();
    // Its next call then takes one round trip all the same.
    await this.#statements.prepare(read.text, this.#bind(read)).catch(() => {});
  }

  async #clear(): Promise<void> {
    const { database } = this.#connection.config;
    await promisify(this.#connection.reset).call(this.#connection);
    this.#statements = new PreparedStatements(this.#connection);
    // A reset may fall back to the server's character set, and it keeps the database that USE chose.
    await this.setUp();
    if (database) await this.command(`use ${mysql.escapeId(database, true)}`);
    this.#hasRead = false;
    this.#restingSince = performance.now();
  }

  async interrupt(): Promise<void> {
    const other = await this.#connectAgain();
    await other.command(`kill connection ${this.#connection.threadId}`).finally(() => other.end());
  }

  end(): void {
    this.#connection.end(() => {});
  }
}
