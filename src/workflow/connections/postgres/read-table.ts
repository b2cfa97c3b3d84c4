import pg from 'pg';
import { type Cell, numberOrText, type TableRead } from '../sql/explore/table-collector.ts';
import type { RowListener } from './postgres-rows.ts';

const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;
const READERS = new Map<number, (text: string) => Cell>([
  [BOOL, (text) => text === 't'],
  ...[INT2, INT4, INT8, FLOAT4, FLOAT8].map((type) => [type, numberOrText] as const),
]);

const LONGEST_SHARED_ROW = 4096;

/** Decoding is costly for each call and cheap for each byte, so the ASCII cells of a short row are cut from one string. */
function cellsOf(bytes: Buffer, offset: number, readers: (((text: string) => Cell) | undefined)[]): Cell[] {
  const size = bytes.readInt32BE(offset - 4) - 4;
  const row = size <= LONGEST_SHARED_ROW ? bytes.toString('latin1', offset, offset + size) : undefined;
  // After the number of cells, each has its length, which is -1 for NULL, and then its text.
  let end = offset + 2;
  return readers.map((read) => {
    const length = bytes.readInt32BE(end);
    const start = end + 4;
    end = start + Math.max(length, 0);
    if (length < 0) return null;
    let at = start;
    while (row && at < end && (bytes[at] as number) < 0x80) at++;
    const text = row && at === end ? row.slice(start - offset, end - offset) : bytes.toString('utf8', start, end);
    return read ? read(text) : text;
  });
}

/**
 * Runs a caller's statement in one round trip, in a read-only transaction or savepoint that is always rolled back.
 * The server stops at the row after the last one wanted. After an error, the rollback is left to the connection's owner.
 */
export function readTable(
  client: pg.Client,
  { text, terms: { maxRows, timeoutMs }, collector, inTransaction }: TableRead,
  listen: (onRow: RowListener) => void,
): Promise<void> {
  const before = [
    ...(inTransaction ? ['savepoint patchbay_table', 'set transaction read only'] : ['begin read only']),
    `set local statement_timeout = ${Math.ceil(timeoutMs)}`,
  ];
  const after = inTransaction ? ['rollback to patchbay_table', 'release patchbay_table'] : ['rollback'];
  return new Promise((resolve, reject) => {
    client.query({
      submit(connection: pg.Connection) {
        const send = (statement: string, rows?: number): void => {
          connection.parse({ name: '', text: statement, types: [] }, true);
          connection.bind({}, true);
          if (rows) connection.describe({ type: 'P', name: '' }, true);
          connection.execute({ rows } as pg.ExecuteConfig, true);
        };
        connection.stream.cork();
        for (const statement of before) send(statement);
        send(text, maxRows + 1);
        for (const statement of after) send(statement);
        connection.sync();
        connection.stream.uncork();
      },
      handleRowDescription({ fields }: { fields: pg.FieldDef[] }) {
        collector.table.columns = fields.map(({ name }) => name);
        const readers = fields.map(({ dataTypeID }) => READERS.get(dataTypeID));
        listen((bytes, offset) => collector.add(cellsOf(bytes, offset, readers)));
      },
      handlePortalSuspended() {},
      handleCommandComplete() {},
      handleEmptyQuery() {},
      handleReadyForQuery: () => resolve(),
      handleError: reject,
    } as pg.Submittable);
  });
}
