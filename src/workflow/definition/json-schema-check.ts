import { unescape as percentDecode } from 'node:querystring';
import { messageOf } from '../../base/errors.ts';
import { ExactNumber, isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';
import type { Path, Report } from '../../base/source-place.ts';

// Compiling a validator takes a millisecond or more, so it waits for a tool's first call. This quick pass finds, at
// load, the faults that would stop that compilation and the misspellings that would quietly check nothing.

const TYPES = ['string', 'number', 'integer', 'boolean', 'array', 'object', 'null'];
const ONE_SCHEMA =
  'items additionalItems additionalProperties unevaluatedItems unevaluatedProperties propertyNames contains not if then else contentSchema';
const SCHEMA_LISTS = 'allOf anyOf oneOf prefixItems';
const SCHEMA_MAPS = 'properties patternProperties dependentSchemas $defs definitions';
const NUMBERS =
  'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties';
const TEXTS = 'title description format $schema $id $comment';
const FREE = 'default const examples example deprecated readOnly writeOnly nullable uniqueItems enumNames id';

type Check = (value: unknown, path: Path, walk: Walk) => void;

interface Walk {
  root: PlainObject;
  report: Report;
}

const expect =
  (fits: (value: unknown) => boolean, wanted: string, remedy = 'Change it.'): Check =>
  (value, path, walk) => {
    if (!fits(value)) walk.report(path, `"${path.at(-1)}" must be ${wanted}.`, remedy);
  };

const eachOf =
  (fits: (value: unknown) => boolean, wanted: string): Check =>
  (value, path, walk) => {
    expect(fits, wanted)(value, path, walk);
    if (fits(value))
      for (const [key, inner] of Object.entries(value as object)) checkSchema(inner, [...path, key], walk);
  };

const named = (keywords: string, check: Check): [string, Check][] => keywords.split(' ').map((name) => [name, check]);
const isTextList = (value: unknown): boolean => Array.isArray(value) && value.every((name) => typeof name === 'string');
const checkList = eachOf(Array.isArray, 'a list of schemas');

const CHECKS = new Map<string, Check>([
  ...named(ONE_SCHEMA, (value, path, walk) => (Array.isArray(value) ? checkList : checkSchema)(value, path, walk)),
  ...named(SCHEMA_LISTS, checkList),
  ...named(SCHEMA_MAPS, eachOf(isPlainObject, 'a map of names to schemas')),
  ...named(
    NUMBERS,
    expect((value) => typeof value === 'number' || value instanceof ExactNumber, 'a number'),
  ),
  ...named(
    TEXTS,
    expect((value) => typeof value === 'string', 'text', 'Put it in quotes.'),
  ),
  ...named(FREE, () => {}),
  ['enum', expect((value) => Array.isArray(value) && value.length > 0, 'a list of the allowed values')],
  ['required', expect(isTextList, 'a list of names', 'Write "required: [name]" beside "properties".')],
  ['type', checkType],
  ['pattern', checkPattern],
  ['$ref', checkReference],
]);

export function checkJsonSchema(schema: PlainObject, path: Path, report: Report): void {
  checkSchema(schema, path, { root: schema, report });
}

function checkSchema(schema: unknown, path: Path, walk: Walk): void {
  if (typeof schema === 'boolean') return;
  if (!isPlainObject(schema)) {
    const type = TYPES.includes(String(schema)) ? schema : 'string';
    walk.report(path, `"${path.at(-1)}" must be a schema.`, `Write it like "{ type: ${type} }".`);
    return;
  }
  for (const [keyword, value] of Object.entries(schema)) {
    const check = CHECKS.get(keyword);
    if (check) check(value, [...path, keyword], walk);
    else if (!/^(x-|\$)/.test(keyword)) checkSpelling(keyword, value, [...path, keyword], walk);
  }
}

/** JSON Schema allows keywords of one's own, so only a near miss of a real one is an error. */
function checkSpelling(keyword: string, value: unknown, path: Path, { report }: Walk): void {
  const suggestion = suggestName(keyword, CHECKS.keys(), keyword.length > 6 ? 2 : 1);
  if (value === null) {
    report(path, `Unknown key "${keyword}" with no value.`, 'Inside { }, put quotes around text that holds a comma.');
  } else if (suggestion.startsWith('Did you mean')) report(path, `Unknown key "${keyword}".`, suggestion);
}

function checkType(value: unknown, path: Path, { report }: Walk): void {
  for (const type of [value].flat()) {
    if (type === null) report(path, 'YAML reads a bare null as no value.', 'Write it as "null", in quotes.');
    else if (!TYPES.includes(type as string))
      report(path, `"${type}" is not a type.`, suggestName(String(type), TYPES));
  }
}

function checkPattern(value: unknown, path: Path, { report }: Walk): void {
  try {
    new RegExp(String(value));
  } catch (error) {
    report(path, `${messageOf(error)}.`, 'Correct the pattern.');
  }
}

function checkReference(value: unknown, path: Path, { root, report }: Walk): void {
  const reference = String(value);
  if (!reference.startsWith('#')) {
    if (JSON.stringify(root).includes('"$id"')) return;
    report(path, `"${reference}" is outside this schema, and is never fetched.`, 'Copy it under "$defs".');
  } else if (reference.startsWith('#/') && resolvePointer(root, reference) === undefined) {
    report(path, `Nothing in this schema is at "${reference}".`, 'Add it under "$defs", or correct the reference.');
  }
}

/** What a reference such as `#/$defs/Address` points at. */
export function resolvePointer(root: unknown, reference: string): unknown {
  let target = root;
  for (const segment of reference.split('/').slice(1)) {
    const key = percentDecode(segment).replace(/~1/g, '/').replace(/~0/g, '~');
    target = typeof target === 'object' && target ? Reflect.get(target, key) : undefined;
  }
  return target;
}
