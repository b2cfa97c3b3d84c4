import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../base/paths.ts';
import { stepKinds } from '../steps/kinds.ts';
import { serverFileJsonSchema } from './json-schema.ts';

const schema = JSON.parse(JSON.stringify(serverFileJsonSchema()));
const validate = new Ajv({ strict: false, validateFormats: false }).compile(schema);
const faultsOf = (file) => (validate(file) ? [] : validate.errors);
const withStep = (step) => ({ tools: { one: { steps: [step] } } });

test.each(readdirSync(packageFile('starter/servers')))("accepts the starter's %s", (name) => {
  expect(faultsOf(parse(readFileSync(packageFile(`starter/servers/${name}`), 'utf8')))).toEqual([]);
});

test.each(stepKinds)('accepts the example of $name, nested too', ({ example }) => {
  expect(faultsOf(withStep(parse(example)))).toEqual([]);
  expect(faultsOf(withStep({ parallel: { a: [{ each: { in: [1], steps: [parse(example)] } }] } }))).toEqual([]);
});

test.each([
  { tools: null },
  { service: { command: 'node', args: ['--port', 80], concurrency: '${{ Number(env.CALLS) }}' } },
  { connections: { db: { sqlite: '${{ env.FILE }}' } } },
  withStep({ id: '订单', set: 1, timeout: '5s', retry: { times: 1 }, cache: { for: '5m', shared: true } }),
])('accepts %j', (file) => {
  expect(faultsOf(file)).toEqual([]);
});

test.each([
  { tool: {} },
  { access: 'open' },
  { service: { command: 'node', concurrency: 'many' } },
  { connections: { db: { sqlit: 'a.db' } } },
  { tools: { one: { reslt: 1 } } },
  { prompts: { one: { steps: [{ sett: 1 }] } } },
  withStep({ id: 'a' }),
  withStep({ set: 1, fail: 'two kinds' }),
  withStep({ set: 1, timeout: 5 }),
  withStep({ sql: { connection: 'db' } }),
  withStep({ switch: [{ else: [{ each: { in: [], steps: [{ code: 5 }] } }] }] }),
])('refuses %j', (file) => {
  expect(faultsOf(file)).not.toEqual([]);
});

test('keeps what forms are drawn from', () => {
  const { step, tool } = schema.definitions;
  expect(step.oneOf.map(({ title }) => title)).toEqual(stepKinds.map(({ name }) => name));
  expect(step.properties.sql.properties.connection).toMatchObject({ field: 'connection', connectionType: 'sql' });
  expect(step.properties.timeout).toMatchObject({ field: 'duration', description: expect.any(String) });
  expect(tool.properties.steps).toMatchObject({ field: 'steps', items: { $ref: '#/definitions/step' } });
});
