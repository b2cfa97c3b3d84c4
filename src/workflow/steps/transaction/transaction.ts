import { z } from 'zod';
import { isPlainObject } from '../../../base/exact-json.ts';
import { type Transaction, transact } from '../../connections/sql/transaction.ts';
import { defineStep } from '../../engine/step-kind.ts';
import { connectionName, stepList } from '../fields.ts';

export const transactionStep = defineStep({
  name: 'transaction',
  summary: 'Runs steps in one database transaction. A failure rolls all of it back.',
  output: 'The value of its steps.',
  example: [
    'transaction:',
    '  connection: db',
    '  steps:',
    '    - sql:',
    '        connection: db',
    '        write: true',
    '        query: update stock set count = count - 1 where item = 7',
    '    - sql:',
    '        connection: db',
    '        write: true',
    '        query: insert into orders (item) values (7)',
  ].join('\n'),
  settings: z.strictObject({
    connection: connectionName('sql').describe('The database. Only `sql` steps on this connection take part.'),
    steps: stepList.describe('The steps to commit together. They cannot include `ask`, `wait` or `parallel`.'),
  }),
  display: {
    label: 'Transaction',
    icon: 'between-horizontal-start',
    color: 'green',
    subtitle: ['connection'],
    zh: {
      label: '事务',
      summary: '在一个数据库事务中执行步骤，失败时全部回滚。',
      fields: { connection: ['连接', '只有使用此连接的 `sql` 步骤参与事务。'] },
    },
  },
  reach: 'local',
  blocks: { atomic: true },
  compile({ connection: name, steps }, build) {
    const connection = build.connection(name, 'sql', ['connection']);
    const block = build.block(steps, ['steps']);
    const write = writesTo(name, steps);
    return {
      effect: 'none',
      unit: true,
      rollsBack: name,
      block,
      input: () => ({ connection: name }),
      run(_input, context) {
        const work = (transaction: Transaction): Promise<unknown> =>
          context.runBlock(block, { held: new Map(context.held).set(connection, transaction) });
        const outer = context.held?.get(connection) as Transaction | undefined;
        if (outer) return outer.nest(context.cancellation, work);
        // Only the beginning is observed, since a step inside may fail on another connection.
        const begin = () => connection.health.observe(() => connection.get().begin(write, context.cancellation));
        return transact({ begin }, write, context.cancellation, work);
      },
    };
  },
});

/** Whether a step at any depth may write. If none may, the transaction is read-only and takes no write lock. */
function writesTo(connection: string, written: unknown): boolean {
  if (typeof written !== 'object' || written === null) return false;
  if (isPlainObject(written) && written.connection === connection && written.write === true) return true;
  return Object.values(written).some((inner) => writesTo(connection, inner));
}
