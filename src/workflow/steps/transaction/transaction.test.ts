import { expect, test } from 'vitest';
import { openTool, problemsOf } from '../../../../test/support/workspace.ts';

const top = 'connections:\n  db: { sqlite: ./shop.db }';
const sql = (query, more = {}) => ({ sql: { connection: 'db', query, ...more } });
const insert = (id) => sql('insert into items values (:id)', { write: true, params: { id } });
const transaction = (...steps) => ({ transaction: { connection: 'db', steps } });
const lenient = (step) => ({ ...step, onError: 'continue' });

/** Runs the step on an empty table, and gives its output and the ids left in the table. */
async function run(step) {
  const steps = [
    sql('create table items (id integer primary key)', { write: true }),
    { id: 'work', ...lenient(step) },
    { id: 'left', ...sql('select id from items') },
  ];
  const result = { output: '${{ steps.work }}', ids: '${{ steps.left.rows.map((row) => row.id) }}' };
  return (await (await openTool(`steps: ${JSON.stringify(steps)}\nresult: ${JSON.stringify(result)}`, { top }))()).data;
}

test('commits, and gives the value of its steps', async () => {
  expect(await run(transaction(insert(1), sql('select count(*) as n from items')))).toEqual({
    output: [{ n: 1 }],
    ids: [1],
  });
});

test('a fail step rolls it back', async () => {
  expect(await run(transaction(insert(1), { fail: 'No.' }))).toMatchObject({
    output: { error: { message: 'No.' } },
    ids: [],
  });
});

test('its timeout rolls it back', async () => {
  const endless = sql('with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n');
  expect(await run({ ...transaction(insert(1), endless), timeout: '300ms' })).toMatchObject({
    output: { error: { code: 'timeout' } },
    ids: [],
  });
});

test('inner transactions in a concurrent each fail one by one', async () => {
  const inner = transaction(insert('${{ item }}'), { if: '${{ item === 2 }}', fail: 'Not this one.' });
  const each = { each: { in: [1, 2, 3], concurrency: 3, steps: [lenient(inner)] } };
  expect((await run(transaction(each))).ids).toEqual([1, 3]);
});

test('nothing is written after the database has rolled back by itself', async () => {
  const conflict = lenient(sql('insert or rollback into items values (1)', { write: true }));
  expect(await run(transaction(insert(1), conflict, lenient(insert(2))))).toMatchObject({
    output: { error: { message: expect.stringMatching(/whole transaction was rolled back.*UNIQUE/) } },
    ids: [],
  });
});

test('a wait inside is a load error', async () => {
  const tools = { tool: { description: 'A tool.', steps: [transaction({ wait: '1s' })] } };
  expect(await problemsOf(`${top}\ntools: ${JSON.stringify(tools)}`)).toEqual([expect.stringContaining('transaction')]);
});

test('a failed call names the writes that stand, and none that was rolled back', async () => {
  const create = sql('-- Once.\ncreate table items (id integer primary key)', { write: true });
  const steps = [create, transaction(insert(1), { fail: 'No.' })];
  const { text } = await (await openTool(`steps: ${JSON.stringify(steps)}`, { top }))();
  expect(text).toContain('(create table items)');
  expect(text).not.toContain('insert into');
});
