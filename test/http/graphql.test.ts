import { expect, test } from 'vitest';
import { problemsOf } from '../support/workspace.ts';
import { httpTool, json, upstream } from './upstream.ts';

const query = 'query ($name: String!, $after: String) { user(name: $name) { id } }';

test('values travel as variables, and the value is the data', async () => {
  const api = await upstream((_, response) => json(response, { data: { user: { id: 7 } }, errors: null }));
  const call = await httpTool(api, {
    graphql: { query, variables: { name: '${{ args.name }}', after: '${{ args.after }}' } },
  });
  expect((await call({ name: '") { secret } #' })).data).toEqual({ user: { id: 7 } });
  expect(JSON.parse(api.requests[0].text)).toEqual({ query, variables: { name: '") { secret } #' } });
});

test.each([
  [
    query,
    { data: { user: null }, errors: [{ message: 'No access', path: ['user', 0] }] },
    /failed: No access \(at user\.0\)$/,
  ],
  [query, { ok: true }, /not answered with GraphQL/],
  ['mutation { a b }', { data: { a: 1, b: null }, errors: [{ message: 'No b' }] }, /No b .*may have taken effect/],
  ['mutation { c }', { errors: [{ message: 'Unknown field c' }] }, /Unknown field c$/],
])('%s answered with %j fails', async (text, reply, message) => {
  const api = await upstream((_, response) => json(response, reply));
  const { record } = await (await httpTool(api, { graphql: { query: text } }))();
  expect(record.error.message).toMatch(message);
});

test.each([
  ['{ mutation { id } }', 4],
  ['# mutation\nquery ($mutation: String = "} mutation") { a }', 4],
  ['fragment F on A { id }\nmutation { add { ...F } }', 1],
  ['query A { a(text: """ " { """) } mutation B { b }', 1],
])('%j answered with 503 is sent %i times', async (text, times) => {
  const api = await upstream((_, response) => json(response, {}, 503));
  await (await httpTool(api, { graphql: { query: text } }))();
  expect(api.requests).toHaveLength(times);
});

test('a cursor goes among the variables, and an error on a later page fails the whole list', async () => {
  const api = await upstream(({ text }, response) => {
    const { after, name } = JSON.parse(text).variables;
    const pageInfo = { hasNextPage: !after, endCursor: after ? 'b' : 'a' };
    const errors = after && name === 'broken' ? [{ message: 'Too slow' }] : undefined;
    json(response, { data: { issues: { nodes: [after ?? 'first'], pageInfo } }, errors });
  });
  const call = await httpTool(api, {
    graphql: { query, variables: { name: '${{ args.name }}' } },
    paginate: {
      items: '${{ body.data.issues.nodes }}',
      cursor: { param: 'after', in: 'variables', value: '${{ body.data.issues.pageInfo.endCursor }}' },
      more: '${{ body.data.issues.pageInfo.hasNextPage }}',
    },
  });
  expect(JSON.parse((await call({ name: 'ada' })).text)).toEqual(['first', 'a']);
  expect((await call({ name: 'broken' })).record.error.message).toContain('Too slow');
});

test('an expression in the query is a load error', async () => {
  const step = '{ http: { url: "https://api.example", graphql: { query: "{ a(b: ${{ args.b }}) }" } } }';
  expect((await problemsOf(`tools:\n  t:\n    steps: [${step}]\n`)).join()).toContain(
    'give its value under "variables"',
  );
});

test('a cursor that matches nothing, while the page has more, is an error', async () => {
  const pageInfo = { hasNextPage: true, endCursor: 'a' };
  const api = await upstream((_, response) =>
    json(response, { data: { repository: { issues: { nodes: [1], pageInfo } } } }),
  );
  const cursor = { param: 'after', in: 'variables', value: '${{ body.data.cursor }}' };
  const paginate = { items: '${{ body.data.repository.issues.nodes }}', cursor };
  expect((await (await httpTool(api, { graphql: { query }, paginate }))()).text).toContain('hasNextPage');
});
