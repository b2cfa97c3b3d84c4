import { isDeepStrictEqual } from 'node:util';
import { isPlainObject, type PlainObject } from '../../base/exact-json.ts';
import type { Path } from '../../base/source-place.ts';
import { resolvePointer } from '../../workflow/definition/json-schema-check.ts';

export interface SchemaChange {
  /** In the new schema. */
  path: Path;
  /** Such as `address.city`; empty for the whole value. */
  field: string;
  /** Completes a sentence about the field. */
  what: string;
  remedy: string;
}

const ALL_TYPES = ['string', 'number', 'boolean', 'array', 'object', 'null'];
const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'];
const EXACT_RULES = ['pattern', 'format', 'multipleOf', 'uniqueItems'];
const KEEP_ACCEPTING = 'Keep accepting what it did, or publish the change as a new tool.';
const KEEP_GIVING = 'Keep giving what it did, or publish the change as a new tool.';

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const mapOf = (value: unknown): PlainObject => (isPlainObject(value) ? value : {});
const quoted = (values: unknown[]): string => values.map((value) => JSON.stringify(value)).join(', ');
const choicesOf = (schema: PlainObject) =>
  'const' in schema ? [schema.const] : (schema.enum as unknown[] | undefined);

function typesOf(schema: PlainObject): unknown[] {
  const typeOf = (value: unknown): string =>
    value === null ? 'null' : Array.isArray(value) ? 'array' : Number.isInteger(value) ? 'integer' : typeof value;
  const written = schema.type === undefined ? ALL_TYPES : [schema.type, schema.nullable ? 'null' : []].flat();
  return [...new Set(choicesOf(schema)?.map(typeOf) ?? written)];
}

const typesOutside = (schema: PlainObject, allowed: unknown[]): unknown[] =>
  typesOf(schema).filter((type) => !allowed.includes(type) && !(type === 'integer' && allowed.includes('number')));

/** A schema with its `$ref` and `allOf` folded in. */
function flatten(schema: unknown, root: unknown, depth = 0): PlainObject {
  const { $ref, allOf, ...own } = mapOf(schema);
  if (depth > 20 || (!$ref && !allOf)) return own;
  const others = [...(typeof $ref === 'string' ? [resolvePointer(root, $ref)] : []), ...listOf(allOf)];
  const parts = [...others.map((part) => flatten(part, root, depth + 1)), own];
  return Object.assign({}, ...parts, {
    properties: Object.assign({}, ...parts.map((part) => part.properties)),
    required: parts.flatMap((part) => listOf(part.required)),
  });
}

/** The alternatives that a schema allows, one for each branch of `anyOf` or `oneOf`. */
function formsOf(schema: unknown, root: unknown): PlainObject[] {
  const { anyOf, oneOf, ...shared } = flatten(schema, root);
  const branches = listOf(anyOf ?? oneOf);
  return branches.length > 0 ? branches.map((branch) => flatten({ allOf: [shared, branch] }, root)) : [shared];
}

/** For an input, what callers could send and now cannot. For an output, what they could count on and now cannot. */
export function schemaChanges(side: 'input' | 'output', oldRoot: unknown, newRoot: unknown): SchemaChange[] {
  /** Ends the walk of schemas that refer to themselves, and reports a shared definition once. */
  const seen = new Map<unknown, Set<unknown>>();

  function compare(before: unknown, after: unknown, path: Path, field: string): SchemaChange[] {
    const met = seen.get(before) ?? new Set();
    if (met.has(after)) return [];
    seen.set(before, met.add(after));
    const [oldForms, newForms] = [formsOf(before, oldRoot), formsOf(after, newRoot)];
    const [required, offered] = side === 'input' ? [oldForms, newForms] : [newForms, oldForms];
    // Each form that must still work is held against the form on the other side that suits it best.
    return required.flatMap(splitBy(offered)).flatMap((form) => {
      const ofItsType = offered.filter((other) => typesOutside(form, typesOf(other)).length < typesOf(form).length);
      const results = (ofItsType.length > 0 ? ofItsType : offered).map((other) =>
        side === 'input' ? compareForms(form, other, path, field) : compareForms(other, form, path, field),
      );
      return results.reduce((best, next) => (next.length < best.length ? next : best));
    });
  }

  function compareForms(before: PlainObject, after: PlainObject, path: Path, field: string): SchemaChange[] {
    const changes: SchemaChange[] = [];
    const remedy = side === 'input' ? KEEP_ACCEPTING : KEEP_GIVING;
    const found = side === 'input' ? narrowed(before, after) : widened(before, after);
    for (const [keyword, what] of found) changes.push({ path: [...path, keyword], field, what, remedy });
    if (found[0]?.[0] === 'type') return changes;

    const [oldFields, newFields] = [mapOf(before.properties), mapOf(after.properties)];
    const [wasRequired, isRequired] = [listOf(before.required), listOf(after.required)];
    for (const name of new Set([...Object.keys(oldFields), ...isRequired.map(String)])) {
      const inner = { path: [...path, 'properties', name], field: field ? `${field}.${name}` : name };
      const [wasThere, isThere] = [Object.hasOwn(oldFields, name), Object.hasOwn(newFields, name)];
      if (wasThere && !isThere) changes.push({ ...inner, what: 'is gone', remedy });
      if (wasThere && isThere) changes.push(...compare(oldFields[name], newFields[name], inner.path, inner.field));
      const [was, is] = [wasRequired.includes(name), isRequired.includes(name)];
      if (side === 'output' && was && !is && isThere) changes.push({ ...inner, what: 'may now be missing', remedy });
      if (side === 'input' && is && !was && !('default' in flatten(newFields[name], newRoot)))
        changes.push({ ...inner, what: 'is now required', remedy: 'Give it a "default", or leave it optional.' });
    }
    if (typesOf(before).includes('array') && (before.items || after.items))
      changes.push(...compare(before.items, after.items, [...path, 'items'], `${field}[]`));
    return changes;
  }

  return isDeepStrictEqual(oldRoot, newRoot) ? [] : compare(oldRoot, newRoot, [], '');
}

/** `type: [a, b]` says the same as two branches, so against branches it is taken one type at a time. */
const splitBy =
  (others: PlainObject[]) =>
  (form: PlainObject): PlainObject[] => {
    if (others.length === 1) return [form];
    const choices = choicesOf(form);
    if (choices) return choices.map((choice) => ({ ...form, enum: [choice] }));
    return typesOf(form).map((type) => ({ ...form, type, nullable: undefined }));
  };

function choicesOutside(schema: PlainObject, allowed: unknown[]): unknown[] | undefined {
  const known = new Set(allowed.map((choice) => JSON.stringify(choice)));
  return choicesOf(schema)?.filter((choice) => !known.has(JSON.stringify(choice)));
}

function narrowed(before: PlainObject, after: PlainObject): [keyword: string, what: string][] {
  const choices = choicesOf(after);
  const lostTypes = typesOutside(before, typesOf(after));
  if (!choices && lostTypes.length > 0) return [['type', `no longer takes the type ${lostTypes.join(' or ')}`]];
  const found: [string, string][] = [];
  const lost = choices ? choicesOutside(before, choices) : [];
  if (!lost) found.push(['enum', `now takes only ${quoted(choices ?? [])}`]);
  else if (lost.length > 0) found.push(['enum', `no longer takes ${quoted(lost)}`]);
  const tighter = [
    ...LOWER_BOUNDS.filter(
      (key) => Number(after[key]) > Number(before[key] ?? (/^min[A-Z]/.test(key) ? 0 : -Infinity)),
    ),
    ...UPPER_BOUNDS.filter((key) => Number(after[key]) < Number(before[key] ?? Infinity)),
    ...EXACT_RULES.filter((key) => after[key] && after[key] !== before[key]),
    ...(after.additionalProperties === false && before.additionalProperties !== false ? ['additionalProperties'] : []),
  ];
  for (const key of tighter) found.push([key, `must now fit "${key}: ${after[key]}"`]);
  return found;
}

function widened(before: PlainObject, after: PlainObject): [keyword: string, what: string][] {
  const newTypes = typesOutside(after, typesOf(before));
  if (newTypes.length > 0) return [['type', `may now be of the type ${newTypes.join(' or ')}`]];
  const choices = choicesOf(before);
  const added = choices ? choicesOutside(after, choices) : [];
  if (!added) return [['enum', `may now be other than ${quoted(choices ?? [])}`]];
  return added.length > 0 ? [['enum', `may now be ${quoted(added)}`]] : [];
}
