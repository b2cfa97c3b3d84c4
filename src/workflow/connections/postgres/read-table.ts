import pg from 'pg';
import { numberOrText, type TableCollector, type TableRead } from '../sql/explore/table-collector.ts';
import type { RowListener } from './postgres-rows.ts';

const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;
/** A double holds any 15 digits. */
const LONGEST_PLAIN_INTEGER = 15;
const TRUE = 't'.charCodeAt(0);

function addRow(table: TableCollector, types: number[], bytes: Buffer, offset: number): void {
  if (!table.startRow()) return;
  // After the number of cells, each has its length, which is -1 for NULL, and then its text.
  for (let index = 0, end = offset + 2; index < types.length; index++) {
    const length = bytes.readInt32BE(end);
    const start = end + 4;
    end = start + Math.max(length, 0);
    const type = types[index];
    const isInteger = type === INT4 || type === INT8 || type === INT2;
    table.startCell(index);
    if (length < 0) table.writeCell(null);
    else if (isInteger && length <= LONGEST_PLAIN_INTEGER) table.writeJsonBytes(bytes, start, end);
    else if (isInteger || type === FLOAT4 || type === FLOAT8)
      table.writeCell(numberOrText(bytes.toString('latin1', start, end)));
    else if (type === BOOL) table.writeCell(bytes[start] === TRUE);
    else table.writeTextBytes(bytes, start, end);
  }
  table.endRow();
}

/**
 * Runs a caller's statement in one round trip, in a read-only transaction or savepoint that is always rolled back.
 * The server stops at the row after the last one wanted. After an error, the rollback is left to the connection's owner.
 */
export function readTable(
  client: pg.Client,
  { text, terms: { maxRows, timeoutMs, inTableOrder }, collector, inTransaction }: TableRead,
  listen: (onRow: RowListener) => void,
): Promise<void> {
  const before = [
    ...(inTransaction ? ['savepoint patchbay_table', 'set transaction read only'] : ['begin read only']),
    `set local statement_timeout = ${Math.ceil(timeoutMs)}`,
    // That leaves bitmap scans, which use an index but give rows as the table has them.
    ...(inTableOrder ? ['set local enable_indexscan = off', 'set local enable_indexonlyscan = off'] : []),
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
        collector.columns = fields.map(({ name }) => name);
        const types = fields.map(({ dataTypeID }) => dataTypeID);
        listen((bytes, offset) => addRow(collector, types, bytes, offset));
      },
      handlePortalSuspended() {},
      handleCommandComplete() {},
      handleEmptyQuery() {},
      handleReadyForQuery: () => resolve(),
      handleError: reject,
    } as pg.Submittable);
  });
}
