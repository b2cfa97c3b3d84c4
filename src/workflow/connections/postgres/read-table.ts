import pg from 'pg';
import { type Cell, numberOrText, type TableRead } from '../sql/explore/table-collector.ts';

const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;
const READERS = new Map<number, (text: string) => Cell>([
  [BOOL, (text) => text === 't'],
  ...[INT2, INT4, INT8, FLOAT4, FLOAT8].map((type) => [type, numberOrText] as const),
]);

/**
 * Runs a caller's statement in one round trip, in a read-only transaction or savepoint that is always rolled back.
 * The server stops at the row after the last one wanted. After an error, the rollback is left to the connection's owner.
 */
export function readTable(
  client: pg.Client,
  { text, terms: { maxRows, timeoutMs }, collector, inTransaction }: TableRead,
): Promise<void> {
  const before = [
    ...(inTransaction ? ['savepoint patchbay_table', 'set transaction read only'] : ['begin read only']),
    `set local statement_timeout = ${Math.ceil(timeoutMs)}`,
  ];
  const after = inTransaction ? ['rollback to patchbay_table', 'release patchbay_table'] : ['rollback'];
  let readers: [at: number, read: (text: string) => Cell][] = [];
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
        readers = fields.flatMap(({ dataTypeID }, at) => {
          const read = READERS.get(dataTypeID);
          return read ? [[at, read] as (typeof readers)[number]] : [];
        });
      },
      handleDataRow({ fields }: { fields: Cell[] }) {
        for (const [at, read] of readers) if (fields[at] !== null) fields[at] = read(fields[at] as string);
        collector.add(fields);
      },
      handlePortalSuspended() {},
      handleCommandComplete() {},
      handleEmptyQuery() {},
      handleReadyForQuery: () => resolve(),
      handleError: reject,
    } as pg.Submittable);
  });
}
