import { onTestFinished } from 'vitest';
import { Cancellation } from '../../src/base/cancellation.ts';
import { PatchbayError } from '../../src/base/errors.ts';
import { parsed } from '../../src/base/json-text.ts';
import { limitsSchema } from '../../src/base/limits.ts';
import { mysqlKind } from '../../src/workflow/connections/mysql/kind.ts';
import { postgresKind } from '../../src/workflow/connections/postgres/kind.ts';
import { Statement } from '../../src/workflow/connections/sql/statement.ts';
import { transact } from '../../src/workflow/connections/sql/transaction.ts';
import { sqliteKind } from '../../src/workflow/connections/sqlite/kind.ts';

export const KINDS = { sqlite: sqliteKind, postgres: postgresKind, mysql: mysqlKind };
export type KindKey = keyof typeof KINDS;

export const SLOW = {
  sqlite: 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n',
  postgres: 'select pg_sleep(600)',
  mysql: 'select sleep(600)',
};

export const stop = (cancellation: Cancellation) => cancellation.cancel(new PatchbayError('cancelled', 'Stopped.'));

/** A connection as a file would open it, closed when the test ends. */
export function openDatabase(dialect: KindKey, address: string, { limits = {}, settings = {} } = {}) {
  const secrets: string[] = [];
  const surroundings = {
    name: 'db',
    workspaceDir: '/',
    limits: limitsSchema.parse(limits),
    addSecret: secrets.push.bind(secrets),
  };
  const database = KINDS[dialect].open({ [dialect]: address, ...settings }, surroundings);
  onTestFinished(() => database.close());

  const through = (target) => {
    const run = async (sql, write, params = {}, cancellation = new Cancellation()) => {
      const query = new Statement(sql, KINDS[dialect].dialect, write).bind(params, target !== database);
      const result = await target.query(query, cancellation);
      return { ...result, rows: parsed(result.rows) };
    };
    return {
      read: async (sql: string, params?, cancellation?) => (await run(sql, false, params, cancellation)).rows,
      write: (sql: string, params?, cancellation?) => run(sql, true, params, cancellation),
      nest: (work) => target.nest(new Cancellation(), (inner) => work(through(inner))),
    };
  };
  return {
    ...through(database),
    database,
    secrets,
    transaction: (work, { write = true, cancellation = new Cancellation() } = {}) =>
      transact(database, write, cancellation, (transaction) => work(through(transaction))),
  };
}
