import { createRequire } from 'node:module';
import type { Ajv, FuncKeywordDefinition, ValidateFunction } from 'ajv';
import type { DataValidateFunction } from 'ajv/dist/types/index.js';
import { compareDecimals, type Decimal } from '../../base/decimals.ts';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { ExactNumber, isPlainObject, type PlainObject, writeJson } from '../../base/exact-json.ts';
import { HOLDS, lossTest } from './holds.ts';
import { isMultipleOf } from './multiple-of.ts';
import { linearPattern, nativePattern, type Pattern } from './patterns.ts';

/** One member of an object or a list. */
export interface Slot {
  holder: object;
  key: string | number;
  value: unknown;
}

const require = createRequire(import.meta.url);
const BOUNDS = /^(minimum|maximum|exclusiveMinimum|exclusiveMaximum|multipleOf)$/;

/** Ajv sees a double in place of each long number. This gives the number itself, to keywords that compare values. */
export class RealValues {
  readonly #byHolder = new Map<object, Map<string, unknown>>();

  constructor(slots: Slot[]) {
    for (const { holder, key, value } of slots)
      this.#byHolder.set(holder, (this.#byHolder.get(holder) ?? new Map()).set(String(key), value));
  }

  at<Value>(value: Value, holder?: object, key?: string | number): Value | ExactNumber {
    return ((holder && this.#byHolder.get(holder)?.get(String(key))) as ExactNumber | undefined) ?? value;
  }

  /** The same text for any two values that JSON Schema counts as equal. */
  identityOf(value: unknown, holder?: object, key?: string | number): string {
    if (Array.isArray(value)) return `[${value.map((item, index) => this.identityOf(item, value, index))}]`;
    if (isPlainObject(value)) {
      const names = Object.keys(value).sort();
      return `{${names.map((name) => JSON.stringify(name) + this.identityOf(value[name], value, name))}}`;
    }
    const real = this.at(value, holder, key);
    return typeof real === 'string' ? JSON.stringify(real) : String(real);
  }
}

export interface CompiledSchema {
  /** Call it with `RealValues` as `this`. */
  validate: ValidateFunction;
  /** It has a pattern that can take more than linear time, even on a short text. */
  backtracks: boolean;
}

/** For a schema that is published. A bound too long for a double becomes the nearest one, since as text it would make the schema invalid. */
export function withPlainBounds<Schema>(schema: Schema): Schema {
  if (Array.isArray(schema)) return schema.map(withPlainBounds) as Schema;
  if (!isPlainObject(schema)) return schema;
  const plain = ([key, value]: [string, unknown]): [string, unknown] => [
    key,
    value instanceof ExactNumber && BOUNDS.test(key) ? Number(value.digits) : withPlainBounds(value),
  ];
  return Object.fromEntries(Object.entries(schema).map(plain)) as Schema;
}

/** Each schema gets an Ajv of its own: a shared one keeps every schema for ever, and confuses two with the same `$id`. */
export function compileSchema(
  { $schema, $async: _never, ...schema }: PlainObject,
  options: { useDefaults: boolean; allErrors: boolean },
): CompiledSchema {
  const tuples = /"items":\[/.test(JSON.stringify(schema));
  const build = tuples || /draft-0|2019-09/.test(String($schema)) ? 'ajv/dist/2019.js' : 'ajv/dist/2020.js';
  const Build: typeof Ajv = require(build).default;
  let backtracks = false;
  const regExp = (source: string): Pattern => {
    const native = nativePattern(source);
    const linear = linearPattern(source);
    backtracks ||= !linear;
    return linear ?? native;
  };
  const ajv = new Build({
    ...options,
    strict: false,
    verbose: true,
    ownProperties: true,
    meta: false,
    validateSchema: false,
    passContext: true,
    logger: false,
    code: { regExp: Object.assign(regExp, { code: 'regExp' }) },
  });
  require('ajv-formats').default(ajv, { keywords: false });
  // The usual pattern for this format backtracks.
  ajv.addFormat('url', (text) => /^(https?|ftp):\/\/\S+$/i.test(text) && URL.canParse(text));
  for (const keyword of COMPARING) ajv.removeKeyword(keyword.keyword as string).addKeyword(keyword);
  ajv.addKeyword(holds);
  try {
    const validate = ajv.removeKeyword('id').compile(schema);
    return { validate, backtracks };
  } catch (error) {
    throw new PatchbayError(
      'invalid_definition',
      `The JSON Schema cannot be used: ${messageOf(error)}. Correct the schema.`,
    );
  }
}

const oneOfValues = (keyword: string, valuesOf: (schema: unknown) => unknown[]): FuncKeywordDefinition => ({
  keyword,
  errors: false,
  error: { message: ({ schema }) => `must be ${keyword === 'enum' ? 'one of ' : ''}${shortList(schema)}` },
  compile(schema) {
    const none = new RealValues([]);
    const allowed = new Set(valuesOf(schema).map((value) => none.identityOf(value)));
    return function (this: RealValues, value, place) {
      return allowed.has(this.identityOf(value, place?.parentData, place?.parentDataProperty));
    };
  },
});

const shortList = (schema: unknown): string => writeJson(Array.isArray(schema) ? schema.slice(0, 50) : schema);

const bound = (keyword: string, words: string, fits: (value: Decimal, limit: Decimal) => boolean) =>
  ({
    keyword,
    type: 'number',
    errors: false,
    error: { message: ({ schema }) => `must be ${words} ${schema}` },
    compile(limit) {
      if (typeof limit !== 'number' && !(limit instanceof ExactNumber)) throw new Error(`${keyword} must be a number`);
      return function (this: RealValues, value: number, place) {
        return fits(this.at(value, place?.parentData, place?.parentDataProperty), limit);
      };
    },
  }) satisfies FuncKeywordDefinition;

/** It applies to the items of a list too, at any depth. */
const holds: FuncKeywordDefinition = {
  keyword: HOLDS,
  compile(kind) {
    const test = lossTest(kind);
    const lossIn = (real: RealValues, value: unknown, holder?: object, key?: string | number): string | undefined => {
      if (Array.isArray(value)) return value.map((item, at) => lossIn(real, item, value, at)).find(Boolean);
      const isScalar = typeof value === 'number' || typeof value === 'string';
      return isScalar ? test(String(real.at(value, holder, key))) : undefined;
    };
    const validate: DataValidateFunction = function (this: RealValues, value, place) {
      const message = lossIn(this, value, place?.parentData, place?.parentDataProperty);
      validate.errors = message ? [{ keyword: HOLDS, message, params: {} }] : undefined;
      return !message;
    };
    return validate;
  },
};

/** Ajv's own would round long numbers, and its `uniqueItems` compares every pair. */
const COMPARING: FuncKeywordDefinition[] = [
  { ...oneOfValues('enum', (values) => values as unknown[]), schemaType: 'array' },
  oneOfValues('const', (value) => [value]),
  bound('minimum', '>=', (value, limit) => compareDecimals(value, limit) >= 0),
  bound('maximum', '<=', (value, limit) => compareDecimals(value, limit) <= 0),
  bound('exclusiveMinimum', '>', (value, limit) => compareDecimals(value, limit) > 0),
  bound('exclusiveMaximum', '<', (value, limit) => compareDecimals(value, limit) < 0),
  {
    keyword: 'multipleOf',
    type: 'number',
    schemaType: ['number', 'object'],
    errors: false,
    error: { message: ({ schema }) => `must be a multiple of ${schema}` },
    compile: (step: Decimal) =>
      function (this: RealValues, value, place) {
        return isMultipleOf(this.identityOf(value, place?.parentData, place?.parentDataProperty), step);
      },
  },
  {
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must not have the same item twice' },
    validate(this: RealValues, wanted: unknown, items: unknown[]) {
      return !wanted || new Set(items.map((item, index) => this.identityOf(item, items, index))).size === items.length;
    },
  },
];
