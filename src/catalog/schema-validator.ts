import { createRequire } from 'node:module';
import type { Ajv, ErrorObject, ValidateFunction } from 'ajv';
import { messageOf, PatchbayError } from '../base/errors.ts';
import type { PlainObject } from '../base/plain-object.ts';

const require = createRequire(import.meta.url);
const MOST_FAULTS_NAMED = 20;
const LARGEST_FULLY_EXPLAINED = 200_000;

/** Gives a line for each field that breaks the schema, or `undefined` when the value fits. */
export type Validator = (value: unknown) => string[] | undefined;

/** Compiles on first use. With `fillDefaults` the validator changes the value that it is given. */
export function lazyValidator(schema: PlainObject, { fillDefaults = false } = {}): Validator {
  let quick: ValidateFunction | undefined;
  let thorough: ValidateFunction | undefined;
  return (value) => {
    quick ??= compile(schema, fillDefaults, false);
    if (quick(value)) return undefined;
    let validate = quick;
    // Every fault of a huge value could be millions of objects, so it is told of its first alone.
    if ((JSON.stringify(value)?.length ?? 0) < LARGEST_FULLY_EXPLAINED) {
      thorough ??= compile(schema, fillDefaults, true);
      validate = thorough;
      validate(value);
    }
    const faults = [...new Set((validate.errors ?? []).slice(0, 1000).map(describe))];
    validate.errors = null;
    quick.errors = null;
    return faults.length > MOST_FAULTS_NAMED ? [...faults.slice(0, MOST_FAULTS_NAMED), 'and more'] : faults;
  };
}

/** Each schema gets an Ajv of its own: a shared one keeps every schema for ever, and confuses two with the same `$id`. */
function compile(
  { $schema, $async: _never, ...schema }: PlainObject,
  useDefaults: boolean,
  allErrors: boolean,
): ValidateFunction {
  const tuples = /"items":\[/.test(JSON.stringify(schema));
  const build = tuples || /draft-0|2019-09/.test(String($schema)) ? 'ajv/dist/2019.js' : 'ajv/dist/2020.js';
  const Build: typeof Ajv = require(build).default;
  const options = {
    strict: false,
    allErrors,
    verbose: true,
    ownProperties: true,
    meta: false,
    validateSchema: false,
  };
  const ajv = new Build({
    ...options,
    useDefaults,
    logger: false,
    multipleOfPrecision: 9,
    code: { regExp: lenientRegExp },
  });
  require('ajv-formats').default(ajv, { keywords: false });
  try {
    return ajv.removeKeyword('id').compile(schema);
  } catch (error) {
    throw new PatchbayError(
      'invalid_definition',
      `The JSON Schema cannot be used: ${messageOf(error)}. Correct the schema.`,
    );
  }
}

/** Patterns such as `[\w\-\_]` are common in real schemas, and valid only without the Unicode flag. */
const lenientRegExp = Object.assign(
  (pattern: string, flags: string): RegExp => {
    try {
      return new RegExp(pattern, flags);
    } catch {
      return new RegExp(pattern);
    }
  },
  { code: 'lenientRegExp' },
);

function describe({ instancePath, keyword, params, message, data }: ErrorObject): string {
  const segments = instancePath
    .split('/')
    .slice(1)
    .map((segment) => segment.replace(/~1/g, '/').replace(/~0/g, '~'));
  const field = (...more: string[]): string => {
    const name = [...segments, ...more].join('.').replace(/\.(\d+)(?=\.|$)/g, '[$1]');
    return name ? `"${name.slice(0, 200)}"` : 'the value';
  };
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (keyword === 'required') return `${field(params.missingProperty)} is required`;
  if (extra !== undefined) return `${field(extra)} is not a known field`;
  if (keyword === 'type') return `${field()} must be ${[params.type].flat().join(' or ')}, not ${typeName(data)}`;
  if (keyword === 'enum') return `${field()} must be one of ${JSON.stringify(params.allowedValues.slice(0, 50))}`;
  if (keyword === 'const') return `${field()} must be ${JSON.stringify(params.allowedValue)}`;
  return `${field()} ${message}`;
}

const typeName = (value: unknown): string => (value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value);
