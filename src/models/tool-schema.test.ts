import fc from 'fast-check';
import { expect, test } from 'vitest';
import { acceptableSchema } from './tool-schema.ts';

test('arrays get items at any depth, and data that looks like a schema is left alone', () => {
  const list = { type: ['array', 'null'], default: { type: 'array' } };
  const schema = {
    type: 'object',
    properties: { required: { anyOf: [list] }, pair: { type: 'array', items: [list] } },
  };
  const repaired = { ...list, items: {} };
  expect(acceptableSchema(schema).properties).toEqual({
    required: { anyOf: [repaired] },
    pair: { type: 'array', prefixItems: [repaired], items: {} },
  });
});

test('a union at the top becomes its fields, with the rule in words', () => {
  const $defs = { byId: { properties: { id: { type: 'integer' } } } };
  const oneOf = [{ $ref: '#/$defs/byId' }, { properties: { name: { type: 'string' } } }];
  expect(acceptableSchema({ $schema: 'http://json-schema.org/draft-07/schema#', $defs, oneOf })).toEqual({
    type: 'object',
    $defs,
    properties: { id: { type: 'integer' }, name: { type: 'string' } },
    description: `The arguments must also fit: ${JSON.stringify({ oneOf })}`,
  });
});

test('whatever a service lists becomes an object schema, and is not itself changed', () => {
  const keyword = fc.constantFrom('type', 'items', 'properties', 'anyOf', 'required', '$ref', '$defs', 'a');
  const leaf = fc.constantFrom('array', '#/$defs/a', '#', true, null, 1);
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4, noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, leaf, tie('schema'), fc.array(tie('value'), { maxLength: 2 })),
  }));
  const holds = (given) => {
    const before = JSON.stringify(given);
    expect(acceptableSchema(given)).toMatchObject({ type: 'object', properties: {} });
    expect(JSON.stringify(given)).toBe(before);
  };
  fc.assert(fc.property(schema, holds), { seed: 4, numRuns: 300 });
});
