import { LRUCache } from 'lru-cache';
import type mysql from 'mysql2';
import { distinctNames } from '../sql/rows.ts';
import type { RowSink } from '../sql/server/driver.ts';
import { readerFor } from './mysql-values.ts';

/** By default, the server allows 16,382 for all of its clients together. */
const MOST_PREPARED = 100;

/** The parts of a command and its packets that the driver's typings leave out. */
interface Packet {
  isEOF(): boolean;
  eofWarningCount(): number;
}
type Command = mysql.Query & { execute(packet: Packet | undefined, connection: unknown): boolean };

export interface Executed {
  changes: number;
  /** False only when the server has said that there are no warnings. */
  warned: boolean;
}

const typeOf = (value: unknown): unknown =>
  value === null || typeof value !== 'object' ? value === null || typeof value : (value as { type?: number }).type;

/** The prepared statements of one session. Each takes one statement, and its values never pass through the SQL parser. */
export class PreparedStatements {
  readonly #connection: mysql.Connection;
  readonly #kept = new LRUCache<string, mysql.PrepareStatementInfo>({
    max: MOST_PREPARED,
    dispose: (statement) => statement.close(),
  });

  constructor(connection: mysql.Connection) {
    this.#connection = connection;
  }

  /** MySQL converts values to the types of an earlier call, so each list of types has a statement of its own. */
  async prepare(text: string, values: unknown[]): Promise<mysql.PrepareStatementInfo> {
    const key = `${values.map(typeOf)} ${text}`;
    let statement = this.#kept.get(key);
    if (!statement) {
      statement = await new Promise<mysql.PrepareStatementInfo>((resolve, reject) =>
        this.#connection.prepare(text, (error, prepared) => (error ? reject(error) : resolve(prepared))),
      );
      this.#kept.set(key, statement);
    }
    return statement;
  }

  async execute(text: string, values: unknown[], sink: RowSink): Promise<Executed> {
    const statement = await this.prepare(text, values);
    const connection = this.#connection;
    const executed = { changes: 0, warned: true };
    let names: string[] = [];
    let readers: ((cell: unknown) => unknown)[] = [];
    const read = (cell: unknown, index: number): unknown => readers[index]?.(cell);
    return new Promise((resolve, reject) => {
      const command = statement.execute(values) as Command;
      const takePacket = command.execute;
      // The driver drops the count of warnings that ends a result, and asking for it would take a round trip.
      command.execute = (packet, from) => {
        if (packet?.isEOF()) executed.warned = packet.eofWarningCount() > 0;
        return takePacket.call(command, packet, from);
      };
      // When rows are streamed, the driver reports a lost connection on the connection alone.
      connection.once('error', reject);
      command
        .on('error', reject)
        .on('fields', (fields: mysql.FieldPacket[] | undefined) => {
          names = distinctNames((fields ?? []).map(({ name }) => name));
          readers = (fields ?? []).map(readerFor);
        })
        .on('result', (result: unknown) => {
          if (Array.isArray(result)) sink((rows) => rows.add(names, result, read));
          else executed.changes += Number((result as mysql.ResultSetHeader).affectedRows);
        })
        .on('end', () => {
          connection.off('error', reject);
          resolve(executed);
        });
    });
  }
}
