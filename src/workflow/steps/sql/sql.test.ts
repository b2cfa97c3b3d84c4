import { expect, test } from 'vitest';
import { openTool, problemsOf } from '../../../../test/support/workspace.ts';

const top = 'connections:\n  db: { sqlite: ./shop.db }';
/** An empty file is an empty database. */
const files = { 'shop.db': '' };
const step = (settings) => `steps:\n  - sql: ${JSON.stringify({ connection: 'db', ...settings })}`;
const problems = (settings) =>
  problemsOf(`${top}\ntools:\n  tool:\n    description: A tool.\n${step(settings).replace(/^/gm, '    ')}`);

test.each([
  [{ query: 'select :emial', params: { email: 'a' } }, /test\.yaml:7:.*uses :emial.*Did you mean "email"\?/],
  [{ query: 'select :email' }, /uses :email, which "params" does not have/],
  [{ query: "select '${{ args.name }}'" }, /cannot hold \$\{\{ \}\}.*Write :name/],
  [{ query: 'select ?' }, /Nothing binds the placeholder \?/],
  [{ query: '-- later' }, /The query is empty/],
  [{ query: 'select 1', connection: 'bd' }, /no connection "bd".*Did you mean "db"\?/],
])('%j is a load error', async (settings, message) => {
  expect(await problems(settings)).toEqual([expect.stringMatching(message)]);
});

test('a read gives its rows, and records what it was asked', async () => {
  const query = 'select :given as given, :absent as absent';
  const params = { given: '${{ args.given }}', absent: '${{ args.absent }}' };
  const call = await openTool(step({ query, params }), { top, files });
  const { text, record } = await call({ given: '${{ 1+1 }}' });
  expect(JSON.parse(text)).toEqual([{ given: '${{ 1+1 }}', absent: null }]);
  expect(record.steps).toMatchObject([{ input: { connection: 'db', query, params: { given: '${{ 1+1 }}' } } }]);
});

test('params may be one expression, and a query may spell out the characters that open one', async () => {
  const call = await openTool(step({ query: "select :a || '${{ '${{' }}' as a", params: '${{ args.all }}' }), {
    top,
    files,
  });
  expect((await call({ all: { a: 'x' } })).text).toBe('[{"a":"x${{"}]');
  expect((await call({ all: 3 })).text).toContain('"params" must give an object');
});

test('a change needs write: true', async () => {
  const query = 'create table items (id)';
  const refused = await (await openTool(step({ query }), { top, files }))();
  expect(refused.record.error).toMatchObject({ code: 'sql_error', message: expect.stringContaining('write: true') });
  const allowed = await (await openTool(step({ query, write: true }), { top, files }))();
  expect(allowed.data).toEqual({ rows: [], changes: 0 });
});

test('a timeout ends an endless query', async () => {
  const query = 'with recursive n(i) as (select 1 union all select i + 1 from n) select count(*) from n';
  const call = await openTool(`${step({ query })}\n    timeout: 200ms`, { top, files });
  expect((await call()).record.error.code).toBe('timeout');
});
