import type { PlainObject } from '../../../base/exact-json.ts';
import type { Dialect } from '../../../workflow/connections/sql/dialect.ts';
import type { Column, Table } from '../../../workflow/connections/sql/schema.ts';
import { namesIn, quoteName } from '../../../workflow/connections/sql/sql-text.ts';
import { inAscii } from './readable-names.ts';

/** A column as a tool takes it. */
export interface Field extends Column {
  /** Works as an argument in every model API, as a placeholder, and after `args.`. */
  argument: string;
  /** The argument that filters by a part of the value, where the column has parts. */
  partArgument: string | undefined;
  quoted: string;
  checks: string[];
}

const OWN_ARGUMENTS = ['search', 'limit', 'offset', 'clear', 'is_null'];
const USABLE = /^[A-Za-z_]\w{0,59}$/;
const LONGEST_SPELT = 50;

const isUsable = (name: string): boolean => USABLE.test(name) && !(name in Object.prototype);

export function fieldsOf({ columns, checks }: Table, dialect: Dialect): Field[] {
  // A column that can go by its own name does, whatever another's is spelt as.
  const keepsName = (name: string): boolean => isUsable(name) && !OWN_ARGUMENTS.includes(name);
  const taken = new Set([...OWN_ARGUMENTS, ...columns.map(({ name }) => name).filter(keepsName)]);
  const take = (wanted: string): string => {
    let name = wanted;
    for (let number = 2; taken.has(name) || !isUsable(name); number++) name = `${wanted}_${number}`;
    taken.add(name);
    return name;
  };
  const spell = (name: string): string =>
    inAscii(name)
      .replace(/^(?=\d)/, '_')
      .slice(0, LONGEST_SPELT) || 'column';
  const names = columns.map(({ name }) => (keepsName(name) ? name : take(spell(name))));
  const checked = checks.map((check) => ({ check, names: namesIn(check, dialect).map((name) => name.toLowerCase()) }));
  return columns.map((column, index) => {
    const argument = names[index] ?? '';
    return {
      ...column,
      argument,
      partArgument: column.values.contains && take(`${argument.slice(0, LONGEST_SPELT - 5)}_contains`),
      quoted: quoteName(column.name, dialect),
      checks: checked.filter(({ names }) => names.includes(column.name.toLowerCase())).map(({ check }) => check),
    };
  });
}

export const selected = ({ quoted, values }: Field): string =>
  values.read ? `${values.read(quoted)} as ${quoted}` : quoted;

export const stored = ({ argument, values }: Field): string => values.write?.(`:${argument}`) ?? `:${argument}`;

export const matches = (field: Field): string =>
  field.values.equals?.(field.quoted, `:${field.argument}`) ?? `${field.quoted} = ${stored(field)}`;

export const paramsFor = (names: string[]): PlainObject =>
  Object.fromEntries(names.map((name) => [name, `\${{ args.${name} }}`]));

export const argumentsOf = (fields: Field[]): string[] => fields.map(({ argument }) => argument);

/** Unknown arguments are refused, since a misspelt filter would otherwise give every row. */
export function inputSchema(
  fields: Field[],
  required: Field[],
  more: PlainObject = {},
  withDefaults = false,
): PlainObject {
  const properties = fields.map((field) => {
    const title = field.name === field.argument ? undefined : field.name;
    return [field.argument, { ...field.values.schema, title, description: describe(field, withDefaults) }];
  });
  return {
    type: 'object',
    properties: { ...Object.fromEntries(properties), ...more },
    required: required.length > 0 ? argumentsOf(required) : undefined,
    additionalProperties: false,
  };
}

function describe({ name, type, comment, refersTo, checks, defaultValue }: Field, withDefault: boolean): string {
  const fallback = withDefault && defaultValue !== null && `default ${defaultValue || "''"}`;
  const facts = [type, refersTo && `refers to ${refersTo}`, ...checks, fallback].filter(Boolean).join(', ');
  return `${name}${facts && ` (${facts})`}${comment ? `: ${comment}` : ''}`;
}
