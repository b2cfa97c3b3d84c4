import mysql from 'mysql2';
import { bytesAsText, type Cell, numberOrText, type TableRead } from '../sql/explore/table-collector.ts';

const { Types } = mysql;
const BINARY = 63;
const NUMBERS = [Types.TINY, Types.SHORT, Types.INT24, Types.LONG, Types.LONGLONG, Types.FLOAT, Types.DOUBLE];
const STRINGS = [
  Types.VARCHAR,
  Types.VAR_STRING,
  Types.STRING,
  Types.BLOB,
  Types.GEOMETRY,
  Types.TINY_BLOB,
  Types.MEDIUM_BLOB,
  Types.LONG_BLOB,
];
/** Reading this many unwanted rows is cheaper than a new connection. */
const MOST_SKIPPED = 1000;

function readerFor({ columnType = 0, characterSet }: mysql.FieldPacket): (cell: Buffer) => Cell {
  if (NUMBERS.includes(columnType)) return (cell) => numberOrText(cell.toString());
  if (columnType === Types.BIT) return (cell) => numberOrText(BigInt(`0x0${cell.toString('hex')}`).toString());
  return characterSet === BINARY && STRINGS.includes(columnType) ? bytesAsText : String;
}

/**
 * Runs a caller's statement in a transaction or savepoint that is rolled back. The server stops at the row after the last one wanted, unless the
 * statement has a LIMIT of its own; then `abandon` is called, to end it with its connection.
 */
export async function readTable(
  connection: mysql.Connection,
  { text, terms: { maxRows, timeoutMs }, collector, inTransaction, abandon }: TableRead,
  isMariadb: boolean,
): Promise<void> {
  const setLimits = (rows: unknown, time: unknown) =>
    connection
      .promise()
      .query(`set sql_select_limit = ${rows}, ${isMariadb ? 'max_statement_time' : 'max_execution_time'} = ${time}`);
  await Promise.all([
    connection.promise().query(inTransaction ? 'savepoint patchbay_table' : 'start transaction read only'),
    setLimits(maxRows + 1, isMariadb ? timeoutMs / 1000 : Math.ceil(timeoutMs)),
  ]);
  let readers: ((cell: Buffer) => Cell)[] = [];
  let skipped = 0;
  try {
    await new Promise((resolve, reject) => {
      // When rows are streamed, the driver reports a lost connection on the connection alone.
      connection.once('error', reject);
      connection
        .query({ sql: text, typeCast: false, rowsAsArray: true })
        .on('error', reject)
        .on('fields', (fields: mysql.FieldPacket[] = []) => {
          collector.columns = fields.map(({ name }) => name);
          readers = fields.map(readerFor);
        })
        .on('result', (row: unknown) => {
          if (!Array.isArray(row)) return;
          if (!collector.more)
            collector.add(row.map((cell, at) => (cell === null ? null : (readers[at]?.(cell) ?? null))));
          else if (++skipped === MOST_SKIPPED && !inTransaction) abandon();
        })
        .on('end', () => resolve(connection.off('error', reject)));
    });
  } finally {
    const undone = connection.promise().query(inTransaction ? 'rollback to patchbay_table' : 'rollback');
    await Promise.all([undone, setLimits('default', 'default')]);
  }
}
