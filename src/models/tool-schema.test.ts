import Ajv from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { adaptSchema } from './tool-schema.ts';

const acceptableSchema = (schema) => adaptSchema(schema).schema;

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

test('whatever a service lists becomes a valid object schema, and is not itself changed', () => {
  const keyword = fc.constantFrom(
    'type',
    'items',
    'properties',
    'anyOf',
    'required',
    '$ref',
    '$defs',
    'a',
    '$top',
    'enum',
    'minimum',
    'pattern',
    'description',
  );
  const leaf = fc.constantFrom('array', '#/$defs/a', '#', true, null, 1);
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4, noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, leaf, tie('schema'), fc.array(tie('value'), { maxLength: 2 })),
  }));
  const ajv = new Ajv();
  const holds = (given) => {
    const before = JSON.stringify(given);
    expect(acceptableSchema(given)).toMatchObject({ type: 'object', properties: {} });
    expect(ajv.validateSchema(acceptableSchema(given)), ajv.errorsText()).toBe(true);
    expect(JSON.stringify(given)).toBe(before);
  };
  fc.assert(fc.property(schema, holds), { seed: 4, numRuns: 300 });
});

test('names come back through references, lists and unions, and free-form keys are left alone', () => {
  const { schema, restoreNames } = adaptSchema({
    type: 'object',
    $defs: { node: { properties: { '@id': {}, children: { type: 'array', items: { $ref: '#/$defs/node' } } } } },
    properties: {
      $top: { type: 'integer' },
      skip: { $ref: '#/properties/$top' },
      tree: { anyOf: [{ $ref: '#/$defs/node' }, { type: 'null' }] },
      free: { type: 'object' },
    },
    required: ['$top'],
  });
  expect(schema).toMatchObject({ required: ['top'], properties: { skip: { $ref: '#/properties/top' } } });
  expect(restoreNames({ top: 1, tree: { id: 1, children: [{ id: 2 }] }, free: { top: 3, id: 4 } })).toEqual({
    $top: 1,
    tree: { '@id': 1, children: [{ '@id': 2 }] },
    free: { top: 3, id: 4 },
  });
});

test('any names become distinct safe ones, and each leads back to its own', () => {
  const name = fc.oneof(fc.string({ unit: 'grapheme', maxLength: 70 }), fc.constantFrom('$a', '@a', 'a', 'a_2'));
  const holds = (names) => {
    const { schema, restoreNames } = adaptSchema({ properties: Object.fromEntries(names.map((one) => [one, {}])) });
    const safe = Object.keys(schema.properties);
    for (const one of safe) expect(one).toMatch(/^[\w.-]{1,64}$/);
    expect(Object.keys(restoreNames(Object.fromEntries(safe.map((one) => [one, 1])))).sort()).toEqual(names.toSorted());
  };
  fc.assert(fc.property(fc.uniqueArray(name), holds), { seed: 5, numRuns: 200 });
});
