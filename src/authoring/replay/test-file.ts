import { Document, isScalar, visit } from 'yaml';
import { z } from 'zod';
import { ROLES } from '../../access/identity.ts';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { TOOL_REFERENCE } from '../../base/server-id.ts';
import { YamlFile } from '../../workflow/definition/yaml-file.ts';
import { EXACT_NUMBER_TAG } from '../exact-number-tag.ts';

/** Not `z.record`, which would copy the map and lose a key named `__proto__`. */
const map = z.custom<PlainObject>(isPlainObject, 'Write it as a map of keys and values.');

const stepError = z.strictObject({
  code: z.string().default('upstream_error'),
  message: z.string(),
  step: z.string().optional(),
  details: map.optional(),
});

const replySchema = z.strictObject({
  step: z.string(),
  items: z.array(z.int().min(0)).optional(),
  request: z.unknown().optional(),
  reply: z.unknown().optional(),
  error: z.union([z.string(), stepError]).optional(),
});

const testSchema = z.strictObject({
  name: z.string().optional(),
  tool: z.string().regex(TOOL_REFERENCE, 'Write it as <server>/<tool>.'),
  args: map.nullish(),
  pick: z.array(z.string().min(1)).optional(),
  caller: z
    .strictObject({
      id: z.string().optional(),
      name: z.string().optional(),
      email: z.string().optional(),
      groups: z.array(z.string()).optional(),
      scopes: z.array(z.string()).optional(),
      claims: map.optional(),
      role: z.enum([...ROLES, 'anonymous']).optional(),
    })
    .optional(),
  request: map.optional(),
  replies: z.array(replySchema).nullish(),
  expect: z.strictObject({
    result: z.unknown().optional(),
    content: z.array(z.unknown()).optional(),
    error: z.string().optional(),
    allowed: z.boolean().optional(),
  }),
});

/** One call, what the outside answers each of its steps, and how it must end. */
export type TestCase = z.output<typeof testSchema>;
export type Reply = z.output<typeof replySchema>;
export type Ending = TestCase['expect'];

/** `test` is `undefined` when the file has problems. */
export function parseTest(name: string, source: string): { file: YamlFile; test: TestCase | undefined } {
  const file = new YamlFile(name, source);
  if (file.data === null) file.report([], 'The file is empty.', 'Add "tool:" and "expect:", or delete the file.');
  const test = file.failed ? undefined : file.check(testSchema, file.data, []);
  if (test && Object.keys(test.expect).length !== 1)
    file.report(
      ['expect'],
      '"expect" must say how the call ends.',
      'Give it one of "result", "content", "error" and "allowed".',
    );
  for (const [index, entry] of (test?.replies ?? []).entries()) {
    if ('reply' in entry === 'error' in entry)
      file.report(['replies', index], 'A step either replies or fails.', 'Give it one of "reply" and "error".');
  }
  return { file, test: file.failed ? undefined : test };
}

/** Any JSON value as YAML that reads back the same. */
export function toYaml(value: unknown, { sortKeys = false } = {}): string {
  const document = new Document(value, {
    aliasDuplicateObjects: false,
    sortMapEntries: sortKeys,
    customTags: [EXACT_NUMBER_TAG],
  });
  visit(document, {
    Scalar(_, scalar) {
      // "<<" would merge maps, U+FFFD would read as a sign of the wrong encoding, and block text loses odd spacing.
      if (typeof scalar.value === 'string' && /^<<$|[\uFFFD\uFEFF]|^\s|[ \t]\n|\n\s+$/.test(scalar.value))
        scalar.type = 'QUOTE_DOUBLE';
    },
    Seq(_, list) {
      list.flow =
        list.items.length <= 8 && list.items.every((item) => isScalar(item) && typeof item.value === 'number');
    },
  });
  return document
    .toString({ lineWidth: 0, flowCollectionPadding: false, doubleQuotedAsJSON: true })
    .replaceAll('\uFFFD', '\\uFFFD');
}
