import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { localIdentity } from '../../src/access/identity.ts';
import { promoteQuery } from '../../src/authoring/importers/query/promote-query.ts';
import { runTests } from '../../src/authoring/replay/run-tests.ts';
import { openWorkspace } from '../support/workspace.ts';

export const SALES = [
  'create table sales (id bigint primary key, city varchar(40), amount decimal(8, 2), day date, phone varchar(20))',
  `insert into sales values (1, 'O''Hare', -5.25, '2026-01-01', '7777'), (2, '北京', 10.75, '2026-02-01', null),
    (9007199254740992, '\${{ x }} :a {b: c}', 30.25, '2026-03-01', null), (9007199254740993, '北京', 40.25, '2026-04-01', null)`,
];

export const shopFile = (db, tool = {}, top = {}) =>
  `# Reviewed by the data team.\n${stringify({
    ...top,
    connections: { db },
    tools: {
      run_query: {
        description: 'Runs SQL.',
        input: { type: 'object' },
        steps: [{ query: { connection: 'db', sql: '${{ args.sql }}' } }],
        ...tool,
      },
    },
  })}`;

export async function openShop(source, files = {}) {
  const workspace = await openWorkspace({ 'servers/shop.yaml': source, ...files });
  const run = (sql, overrides) => workspace.call('shop/run_query', { sql }, overrides);
  const promote = (runId, promotion = {}, requester = {}) =>
    promoteQuery(
      workspace.runtime,
      runId,
      { name: 'saved', ...promotion },
      { identity: localIdentity(), via: 'cli', keepsTests: true, ...requester },
    );
  const testResults = async () =>
    (await runTests(workspace.runtime.workspace)).map(({ status, failures }) => failures[0] ?? status);
  return { ...workspace, run, promote, testResults };
}

/** Each has a statement, the arguments that it should get, and perhaps the literals to choose. */
const EVERYWHERE = [
  ["select id from sales where city = 'O''Hare' and amount > -5.5", { city: "O'Hare", min_amount: -5.5 }],
  ['select amount from sales where id = 9007199254740993', { id: 9007199254740993n }],
  [
    "select city, count(*) as n from sales where city in ('北京', 'x') group by 1 order by 2, 1 limit 5",
    { city: ['北京', 'x'], limit: 5 },
  ],
  [
    "select amount from sales where id not in (1, -2) and day between '2026-02-01' and '2026-03-01'",
    { id: [1, -2], day_from: '2026-02-01', day_to: '2026-03-01' },
  ],
  [
    "select amount, '${{ y }} :z {q: r}' as t from sales where city = '${{ x }} :a {b: c}' -- :c 'd' 5",
    { city: '${{ x }} :a {b: c}' },
  ],
  ['select a.city, b.city from sales a join sales b on b.id = a.id + 1 where a.id = 1;', { id: 1 }],
  [
    'select id / 4.0 as part, cast(amount as decimal(8, 2)) as a from sales where id = 2',
    { parts: 4 },
    [{ literal: 1, name: 'parts' }],
  ],
];

export function promotesEverywhere(connection, own) {
  test.each([...EVERYWHERE, ...own])(
    'saved as a tool, %s gives the rows of its record',
    async (sql, expected, choice) => {
      const { run, promote, call, testResults } = await openShop(shopFile(connection()));
      const { runId, record, error } = await run(sql);
      expect(error ?? undefined).toBeUndefined();
      const { literals, notes } = await promote(runId, { description: 'Sales of ${{ x }}.', arguments: choice });
      expect(notes).toEqual([]);
      expect(literals.filter(({ chosen }) => chosen).map(({ name }) => name)).toEqual(Object.keys(expected));

      const { parseJson } = await import('../../src/base/exact-json.ts');
      const args = Object.fromEntries(
        Object.entries(expected).map(([key, value]) => [
          key,
          typeof value === 'bigint' ? parseJson(String(value)) : value,
        ]),
      );
      const { data } = await call('shop/saved', args);
      const cells = (rows) =>
        rows.map((row) => Object.values(row).map((cell) => String(cell).replace(/(\.\d*[1-9])0+$/, '$1')));
      expect(data.length).toBeGreaterThan(0);
      expect(cells(data)).toEqual(cells(record.steps[0].output.rows));
      expect(await testResults()).toEqual(['passed']);
    },
  );
}
