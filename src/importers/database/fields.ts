import type { PlainObject } from '../../base/plain-object.ts';
import { distinctNames } from '../../connections/sql/rows.ts';
import type { Dialect } from '../../connections/sql/sql-database.ts';
import { quoteName } from './sql-text.ts';
import type { Column, Table, ValueKind } from './table.ts';

/** A column as a tool takes it. */
export interface Field extends Column {
  /** Works as an argument in every model API, as a placeholder, and after `args.`. */
  argument: string;
  quoted: string;
}

const OWN_ARGUMENTS = ['search', 'limit', 'offset', 'clear'];
const USABLE = /^[A-Za-z_]\w{0,59}$/;

const SCHEMAS: Record<ValueKind, PlainObject> = {
  integer: { type: 'integer' },
  long: { type: ['integer', 'string'], pattern: '^-?[0-9]+$' },
  number: { type: 'number' },
  boolean: { type: 'boolean' },
  text: { type: 'string' },
  token: { type: 'string' },
  untyped: { type: ['string', 'number'] },
  bytes: {
    type: 'object',
    properties: { base64: { type: 'string' } },
    required: ['base64'],
    additionalProperties: false,
  },
  json: {},
  opaque: { type: 'string' },
};

export function fieldsOf({ columns }: Table, dialect: Dialect): Field[] {
  const wanted = columns.map(({ name }, index) => {
    const plain = USABLE.test(name)
      ? name
      : name.normalize('NFKD').replace(/\p{M}/gu, '').replace(/\W+/g, '_').replace(/^_|_$/g, '');
    return USABLE.test(plain) && !(plain in Object.prototype) ? plain : `column_${index + 1}`;
  });
  const names = distinctNames([...OWN_ARGUMENTS, ...wanted]).slice(OWN_ARGUMENTS.length);
  return columns.map((column, index) => ({
    ...column,
    argument: names[index] ?? '',
    quoted: quoteName(column.name, dialect),
  }));
}

export const keyOf = (fields: Field[]): Field[] =>
  fields.filter(({ keyPosition }) => keyPosition > 0).sort((a, b) => a.keyPosition - b.keyPosition);

export const matches = ({ quoted, argument }: Field): string => `${quoted} = :${argument}`;

export const paramsFor = (names: string[]): PlainObject =>
  Object.fromEntries(names.map((name) => [name, `\${{ args.${name} }}`]));

export const argumentsOf = (fields: Field[]): string[] => fields.map(({ argument }) => argument);

/** Unknown arguments are refused, since a misspelt filter would otherwise give every row. */
export function inputSchema(fields: Field[], required: Field[], more: PlainObject = {}): PlainObject {
  const properties = fields.map((field) => [field.argument, { ...SCHEMAS[field.kind], description: describe(field) }]);
  return {
    type: 'object',
    properties: { ...Object.fromEntries(properties), ...more },
    required: required.length > 0 ? argumentsOf(required) : undefined,
    additionalProperties: false,
  };
}

function describe({ name, type, comment, refersTo }: Field): string {
  const facts = [type.toLowerCase(), refersTo && `refers to ${refersTo}`].filter(Boolean).join(', ');
  return `${name}${facts && ` (${facts})`}${comment ? `: ${comment}` : ''}`;
}
