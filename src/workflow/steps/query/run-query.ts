import { PatchbayError } from '../../../base/errors.ts';
import type { Connection } from '../../connections/connection.ts';
import { explore, withinTimeLimit } from '../../connections/sql/explore/explored-database.ts';
import { refusalOfStatement } from '../../connections/sql/explore/refusals.ts';
import type { CollectedTable, TableTerms } from '../../connections/sql/explore/table-collector.ts';
import type { Transaction } from '../../connections/sql/transaction.ts';
import type { StepContext } from '../../engine/step-context.ts';
import { turnsOn } from './caller-turns.ts';
import { withHints } from './hints.ts';

const LONGEST_STATEMENT = 100_000;
/** The database's own limit comes a little after ours, whose message is the same on every database. */
const GRACE_MS = 500;

export function runQuery(
  connection: Connection<'sql'>,
  sql: string,
  maxRows: number,
  context: StepContext,
): Promise<CollectedTable> {
  if (sql.length > LONGEST_STATEMENT)
    throw new PatchbayError(
      'limit_exceeded',
      `The statement is longer than ${LONGEST_STATEMENT} characters. Shorten it.`,
    );
  context.trace.note({ insight: { query: sql.slice(0, 2000) } });
  return withinTimeLimit(context, (cancellation, limitMs) =>
    connection.health.observe(async () => {
      const explored = await explore(connection);
      const { database, dialect, hiding } = explored;
      const table: TableTerms = { maxRows, timeoutMs: limitMs + GRACE_MS, hiding };
      const query = { text: sql, values: [], write: false, allowance: context.allowance, table };
      const transaction = context.held?.get(connection) as Transaction | undefined;
      const send = () =>
        transaction?.query(query, cancellation) ??
        turnsOn(database).take(context.host.callerKey, cancellation, () => database.query(query, cancellation));

      return explored.withSnapshot(
        cancellation,
        async (snapshot) => {
          if (snapshot.objection) {
            const message = `No query can run on the connection "${connection.name}". ${snapshot.objection}`;
            throw new PatchbayError('invalid_definition', message);
          }
          const refusal = refusalOfStatement(sql, dialect) ?? snapshot.survey.refusalOf(sql);
          if (refusal) throw new PatchbayError('sql_error', refusal);
          table.inTableOrder = snapshot.survey.risksHiddenOrder?.(sql);
          const rewritten = snapshot.survey.withoutHiddenOrder?.(sql);
          if (rewritten) query.text = rewritten.text;
          try {
            const result = (await send()).table as CollectedTable;
            return rewritten ? { ...result, columns: result.columns.map(rewritten.nameAsWritten) } : result;
          } catch (error) {
            throw withHints(error, sql, snapshot, explored);
          }
        },
        transaction,
      );
    }),
  );
}
