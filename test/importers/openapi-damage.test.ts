import fc from 'fast-check';
import { expect, test } from 'vitest';
import { importOpenApi } from '../../src/authoring/importers/openapi/import-openapi.ts';
import { PatchbayError } from '../../src/base/errors.ts';
import { limitsSchema } from '../../src/base/limits.ts';
import { Secrets } from '../../src/base/secrets.ts';
import { loadServer } from '../../src/workflow/definition/load-server.ts';
import { lazyValidator } from '../../src/workflow/json-schema/schema-validator.ts';

const pet = { $ref: '#/components/schemas/Pet' };
const SOUND = {
  openapi: '3.1.0',
  info: { title: 'Pets', description: 'Pets.' },
  servers: [{ url: 'https://{region}.pets.test', variables: { region: { default: 'eu' } } }],
  security: [{ key: [], app: ['read'] }],
  paths: {
    '/pets/{id}': {
      parameters: [{ name: 'id', in: 'path', style: 'label', schema: { type: 'integer', minimum: 1 } }],
      put: {
        operationId: 'save',
        summary: 'Save',
        parameters: [{ name: 'X-Tag', in: 'header', type: 'array', items: { enum: ['a'] }, collectionFormat: 'pipes' }],
        requestBody: {
          content: { 'multipart/form-data': { schema: pet, encoding: { photo: { contentType: 'image/png' } } } },
        },
        responses: { 200: { content: { 'text/csv': {} } } },
      },
      post: {
        requestBody: {
          required: true,
          content: { 'application/json': { schema: { allOf: [pet, { required: ['name'] }] } } },
        },
      },
    },
  },
  components: {
    securitySchemes: {
      key: { type: 'apiKey', in: 'header', name: 'X-Key' },
      app: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } },
    },
    schemas: {
      Pet: {
        type: 'object',
        properties: {
          name: { type: 'string', pattern: '^a', maxLength: 9, nullable: true, default: 'a' },
          photo: { format: 'binary' },
          friends: { type: 'array', items: { oneOf: [pet, { const: 1 }] } },
        },
      },
    },
  },
};

const TEXTS = [
  '',
  ' ',
  '${{ x',
  '${{ 1 }}',
  '{',
  '{a}',
  '<<',
  '__proto__',
  'constructor',
  '#/',
  '#/paths',
  '(',
  'a: b #c',
  '\n',
  '天',
  'null',
  '$ref',
];
const placesIn = (value, path = []) =>
  typeof value === 'object'
    ? Object.entries(value).flatMap(([key, inner]) => [[...path, key], ...placesIn(inner, [...path, key])])
    : [];
const damage = fc.record({
  place: fc.constantFrom(...placesIn(SOUND)),
  value: fc.constantFrom(undefined, null, true, 0, -1.5, [], [null], {}, pet, ...TEXTS),
  rename: fc.boolean(),
});

function damaged(changes) {
  const document = structuredClone(SOUND);
  for (const { place, value, rename } of changes) {
    const holder = place.slice(0, -1).reduce((inner, key) => inner?.[key], document);
    if (typeof holder !== 'object' || !holder) continue;
    const key = place.at(-1);
    if (rename && typeof value === 'string')
      Object.defineProperty(holder, value, { value: holder[key], enumerable: true, configurable: true });
    holder[key] = rename ? undefined : structuredClone(value);
  }
  return JSON.stringify(document);
}

test('a damaged document is refused with a message, or imports to a file that loads', async () => {
  const surroundings = { workspaceDir: '.', env: {}, limits: limitsSchema.parse({}), secrets: new Secrets() };
  let loaded = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(damage, { minLength: 1, maxLength: 6 }), async (changes) => {
      const imported = await importOpenApi({ id: 'pets', text: damaged(changes) }).catch((error) => {
        expect(error).toBeInstanceOf(PatchbayError);
      });
      if (!imported) return;
      const { definition, problems } = await loadServer('pets', imported.servers[0].source, surroundings);
      expect(problems.filter(({ severity }) => severity === 'error')).toEqual([]);
      for (const { settings } of definition.tools) lazyValidator(settings.input ?? {})({});
      loaded++;
    }),
    { seed: 3, numRuns: 200 },
  );
  expect(loaded).toBeGreaterThan(150);
});
