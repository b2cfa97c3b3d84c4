import type { ErrorObject } from 'ajv';
import { isPlainObject } from '../../base/exact-json.ts';
import { suggestName } from '../../base/nearest-name.ts';

const MOST_FAULTS_NAMED = 20;

/** The keys that lead to the value that an error is about. */
export const pathOf = ({ instancePath }: ErrorObject): string[] =>
  instancePath
    .split('/')
    .slice(1)
    .map((segment) => segment.replace(/~1/g, '/').replace(/~0/g, '~'));

export function fieldName(path: string[]): string {
  const name = path.join('.').replace(/\.(\d+)(?=\.|$)/g, '[$1]');
  return name ? `"${name.slice(0, 200)}"` : 'the value';
}

/** A line for each field that breaks the schema. */
export function describeFaults(errors: ErrorObject[]): string[] {
  const faults = new Set<string>();
  for (const error of errors.slice(0, 1000)) {
    if (faults.size === MOST_FAULTS_NAMED) return [...faults, 'and more'];
    faults.add(describe(error));
  }
  return [...faults];
}

function describe(error: ErrorObject): string {
  const { keyword, params, message, data, parentSchema } = error;
  const field = (...more: string[]): string => fieldName([...pathOf(error), ...more]);
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (keyword === 'required') return `${field(params.missingProperty)} is required`;
  if (extra !== undefined) return `${field(extra)} is not a known field${nearestField(extra, parentSchema)}`;
  if (keyword === 'type') return `${field()} must be ${[params.type].flat().join(' or ')}, not ${typeName(data)}`;
  return `${field()} ${message}`;
}

/** The field may be misspelt, belong one level down, or be a wrapper round fields that belong here. */
function nearestField(name: string, schema: unknown): string {
  const fields = fieldsOf(schema);
  const holder = fields.find(([, inner]) => fieldsOf(inner).some(([key]) => key === name));
  const advice = holder
    ? `Did you mean "${holder[0]}.${name}"?`
    : suggestName(
        name,
        fields.map(([key]) => key),
      );
  return advice && ` (${advice.charAt(0).toLowerCase()}${advice.slice(1).replace(/\.$/, '')})`;
}

function fieldsOf(schema: unknown): [string, unknown][] {
  if (!isPlainObject(schema)) return [];
  const branches = [schema.allOf, schema.anyOf, schema.oneOf].flat().flatMap(fieldsOf);
  return [...Object.entries(isPlainObject(schema.properties) ? schema.properties : {}), ...branches];
}

export const typeName = (value: unknown): string =>
  value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
