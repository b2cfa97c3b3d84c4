import { expect, test } from 'vitest';
import { openWorkspace, problemsOf } from '../support/workspace.ts';

const HEAD = 'connections:\n  db: { sqlite: a.db }\ntools:\n  t:\n    steps:\n';
const step = (text) => `${HEAD}${text.replace(/^/gm, '      ')}\n`;

test.each([
  ['a misspelt key', 'name: A\ntols: {}\n', '2:1', 'Did you mean "tools"?'],
  ['a misspelt kind', step('- htp: {}'), '6:9', 'Did you mean "http"?'],
  [
    'a misspelt setting',
    step('- sql: { connection: db, query: select 1, parms: {} }'),
    '6:49',
    'Did you mean "params"?',
  ],
  ['a misspelt value', 'access: pubic\n', '1:1', 'Did you mean "public"?'],
  [
    'a misspelt schema keyword',
    'tools:\n  t:\n    input: { type: object, requried: [a] }\n    result: 1\n',
    '3:28',
    'Did you mean "required"?',
  ],
  [
    'a comma in a flow map',
    'tools:\n  t:\n    input: { type: object, description: Red, or blue }\n    result: 1\n',
    '3:46',
    'put quotes around text that holds a comma',
  ],
  ['an unknown step', step('- { id: orders, set: 1 }\n- set: ${{ steps.order }}'), '7:9', 'Did you mean "orders"?'],
  [
    'a step inside each',
    step('- each: { in: [], steps: [{ id: inner, set: 1 }] }\n- set: ${{ steps.inner }}'),
    '7:9',
    'No step with the id "inner"',
  ],
  [
    'a step in another branch',
    step('- parallel:\n    a: [{ id: x, set: 1 }]\n    b: [{ set: "${{ steps.x }}" }]'),
    '8:17',
    'No step with the id "x"',
  ],
  ['an unknown connection', step('- sql: { connection: dv, query: select 1 }'), '6:16', 'Did you mean "db"?'],
  ['an unknown tool', step('- call: { tool: test/tt }'), '6:17', 'Did you mean "t"?'],
  ['a repeated id', step('- { id: a, set: 1 }\n- { id: a, set: 2 }'), '7:11', 'Rename one'],
  ['a repeated key', 'name: A\nname: B\n', '2:1', 'here twice'],
  ['two kinds', step('- set: 1\n  fail: no'), '7:9', 'Start a new step'],
  ['a bare condition', step('- if: args.n > 1\n  set: 1'), '6:9', '${{'],
  ['a condition with text', step('- if: ${{ args.n }} > 1\n  set: 1'), '6:9', 'one expression'],
  ['an expression after " #"', step('- fail: No order #${{ args.id }}'), '6:24', 'as a comment'],
  ['" #" inside an expression', step("- set: ${{ 'a #' + args.id }}"), '6:21', 'as a comment'],
  ['": " in an expression', step("- set: ${{ args.a ? 'x' : 'y' }}"), '6:14', 'quotes'],
  ['an expression inside { }', step('- set: { a: ${{ args.a }} }'), '6:19', 'needs quotes'],
  ['an expression without $', step('- set: {{ args.a }}'), '6:15', '${{ … }}'],
  ['an expression in SQL', step('- sql:\n    connection: db\n    query: select ${{ args.a }}'), '8:11', 'params'],
  ['env in a step', step('- set: ${{ env.KEY }}'), '6:9', 'connections'],
  ['a duration with no unit', step('- { timeout: 30, set: 1 }'), '6:11', 'with its unit'],
  [
    'a cached write',
    step('- { cache: 5m, sql: { connection: db, query: delete from a, write: true } }'),
    '6:11',
    'cannot be cached',
  ],
  [
    'a wait in a transaction',
    step('- transaction: { connection: db, steps: [{ wait: 1s }] }'),
    '6:50',
    'cannot be inside a transaction',
  ],
  ['a tab', 'tools:\n\tt: 1\n', '2:1', 'Indent with spaces'],
  ['an include that comes back', 'include: [test/*]\n', '1:11', 'leads back'],
])('%s is reported with its place and a remedy', async (_name, source, place, remedy) => {
  for (const saved of [source, `\uFEFF${source.replaceAll('\n', '\r\n')}`]) {
    const [problem, ...others] = await problemsOf(saved);
    expect(problem).toContain(`servers/test.yaml:${place}: error:`);
    expect(problem).toContain(remedy);
    expect(others).toEqual([]);
  }
});

test('a collision in include is a load error', async () => {
  const one = 'tools:\n  same: { result: 1 }\n';
  const problems = await problemsOf('include: [a/*, b/*]\n', { 'servers/a.yaml': one, 'servers/b.yaml': one });
  expect(problems).toEqual([expect.stringMatching(/1:16: error: The tool "same" is already here/)]);
});

test('a long integer in a file keeps its digits', async () => {
  const { call } = await openWorkspace({ 'servers/a.yaml': 'tools:\n  t: { result: [9007199254740993, 12] }\n' });
  expect(JSON.stringify((await call('a/t')).data)).toBe('["9007199254740993",12]');
});
