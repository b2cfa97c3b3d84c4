import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { localIdentity } from '../../src/access/identity.ts';
import { makeWorkspace, openTool, openWorkspace } from '../support/workspace.ts';

/** Without the times and ids, which are digits too. */
const dataOf = ({ argsPreview, request, result, error, insight, steps }) =>
  JSON.stringify([
    argsPreview,
    request,
    result,
    error,
    insight,
    steps.map((s) => [s.input, s.output, s.logs, s.error]),
  ]);

const ARGS = { card: 'ABCD-EFGH', pay: 61_000, grade: 'Q7', city: 'Lyon' };
const marking = (tool) => openTool(`sensitive: [card, pay, grade]\n${tool}`);

test.each([
  ['an expression', 'result: ends in ${{ args.card.slice(5).toLowerCase() }}', 'efgh'],
  ['arithmetic', 'result: { yearly: "${{ args.pay * 12 }}" }', '732000'],
  ['one character of it', 'result: x${{ args.card[3] }}.', 'xD.', /"D"/],
  ['the arguments as a whole', 'result: ${{ JSON.stringify(args).toLowerCase() }}', 'abcd'],
  ['code', 'steps: [code: "return { back: [...args.card].reverse().join(\'\') }"]', 'HGFE'],
  ['a log line', 'steps: [code: "console.log(args.pay / 8); return args.pay / 8"]', '7625'],
  ['an error', 'steps: [code: "throw new Error(args.card.toLowerCase())"]', 'abcd'],
  ['two steps', 'steps: [{ id: a, set: "${{ args.pay + 1 }}" }, { set: "${{ steps.a * 2 }}" }]', '122002'],
  [
    'a loop',
    'steps: [each: { in: "${{ args.card.split(\'-\') }}", steps: [set: "${{ item.toLowerCase() }}"] }]',
    'efgh',
  ],
  ['a cached step', 'steps: [{ cache: 1m, code: return args.pay * 3 }]', '183000'],
  ['a copy', 'steps: [{ id: a, set: "${{ args.pay }}" }, { set: "${{ steps.a * 3 }}" }]', '183000'],
  ['base64', 'result: ${{ btoa(args.card) }}', 'QUJDRC1FRkdI'],
  ['a key', 'steps: [code: "return { [args.card.toLowerCase()]: 1 }"]', 'abcd'],
  ['a failure', 'steps: [fail: "No ${{ args.card.toLowerCase() }}"]', 'abcd'],
  ['a name that is worked out', "result: ${{ args['ca' + 'rd'].toLowerCase() }}", 'abcd'],
  ['destructuring', 'steps: [code: "const { pay: p } = args; return p + 7"]', '61007'],
  ['a short value in a sentence', 'result: Grade ${{ args.grade }}, in ${{ args.city }}', 'Q7'],
])(
  'what comes of a sensitive value through %s reaches the caller, and not the record',
  async (_how, tool, made, leak) => {
    const call = await marking(tool);
    for (const { text, record } of [await call(ARGS), await call(ARGS)]) {
      expect(text).toContain(made);
      expect(dataOf(record)).not.toMatch(leak ?? made);
      expect(dataOf(record)).toContain('Lyon');
    }
  },
);

test('what is copied or made from other fields stays in the record', async () => {
  const call = await marking(`steps:
  - { id: copy, code: "return { city: args.city, half: args.pay / 2 }" }
result: \${{ steps.copy.city.toUpperCase() }} Q77`);
  const { record } = await call(ARGS);
  expect(record.steps[0].output).toEqual({ city: 'Lyon', half: '[sensitive]' });
  expect(record.result.content[0].text).toBe('LYON Q77');
});

test('a derived value stays masked after a restart', async () => {
  const steps = '[{ id: a, code: return args.pay * 3 }, { id: sure, ask: Sure? }]';
  const first = await openWorkspace({
    'servers/hr.yaml': `tools: { t: { sensitive: [pay], steps: ${steps}, result: "\${{ steps.a }}" } }`,
  });
  const { runId } = await first.call('hr/t', ARGS);
  await first.runtime.close();
  const { durable, store } = (await openWorkspace(first.dir)).runtime;
  await durable.answerQuestion(runId, 'sure', { action: 'accept', content: {} }, localIdentity());
  await expect.poll(async () => (await store.runs.get(runId)).status, { timeout: 10_000 }).toBe('ok');
  expect(dataOf(await store.runs.get(runId))).not.toContain('183000');
});

function openStaff() {
  const dir = makeWorkspace({
    'servers/hr.yaml': `sensitive: [salary, blood]
connections: { db: { sqlite: ./hr.db } }
tools:
  query: { steps: [query: { connection: db, sql: "\${{ args.sql }}" }] }
  schema: { steps: [schema: { connection: db, tables: [staff] }] }
  pay: { steps: [sql: { connection: db, query: select salary as pay from staff }] }`,
  });
  new Sqlite(join(dir, 'hr.db'))
    .exec(`create table staff (name text, salary int, blood text);
      insert into staff values ('Ana', 81234, 'AB'), ('Bo', 70500, 'AB'), ('Cy', 70500, 'AB')`)
    .close();
  return openWorkspace(dir);
}

test("a caller's statement leaves no sensitive value under another name, or as a literal", async () => {
  const { call } = await openStaff();
  for (const [sql, shown, hidden] of [
    ['select salary as pay from staff', '81234'],
    ['select s."Salary" pay from staff s', '81234'],
    ['select sum(salary) from staff', '222234'],
    ["select printf('%x', salary, 0) from staff", '13d52'],
    ['select name from staff union select salary from staff', '81234'],
    ['with s(a, b) as (select name, salary from staff) select b from s', '81234'],
    ['select value from staff, json_each(json_array(salary))', '81234'],
    ['select x from (select salary + 1 as x from staff)', '81235'],
    ['select lower(blood) || name as who from staff', 'abAna'],
    ['select b from (select 1 as a, 2 as b, 3 as c where 0 union all select * from staff)', '81234'],
    ['select name from staff where [salary] between 81111 and 0x13d53', 'Ana', /81111|13d53/],
    ['with s(a, b, c) as (select * from staff) select b from s', '81234'],
    ['select name, blood from staff', 'AB'],
    ['select name from staff where salary = 81234', 'Ana', '81234'],
    ["/* who's */ select name from staff where 'AB' in (blood, name)", 'Ana', 'AB'],
    ['select nam from staff where salary > 81000', 'name', '81000'],
  ]) {
    const { text, record } = await call('hr/query', { sql });
    expect(text, sql).toContain(shown);
    expect(dataOf(record), sql).not.toMatch(hidden ?? shown);
  }
  const { record } = await call('hr/query', { sql: "select name, staff.salary from staff where name = 'Ana'" });
  expect(record.steps[0].input.sql).toContain("'Ana'");
  expect(record.steps[0].output.rows).toEqual([['Ana', '[sensitive]']]);
});

test.each([
  ['pay', '81234'],
  ['schema', 'AB'],
])('nor does the tool "%s"', async (tool, value) => {
  const { text, record } = await (await openStaff()).call(`hr/${tool}`);
  expect(text).toContain(value);
  expect(dataOf(record)).not.toContain(value);
});
