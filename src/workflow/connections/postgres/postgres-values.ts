import pg from 'pg';
import { exactNumber, parseJson, writeJson } from '../../../base/exact-json.ts';
import { labelBytes } from '../sql/rows.ts';
import { bindable, readDecimal } from '../sql/values.ts';

type Read = (text: string) => unknown;

/** What the types of one database are made of, by their ids. */
export interface TypeCatalogue {
  /** The type of the items of each array type. */
  items: ReadonlyMap<number, number>;
  /** The type under each domain. */
  bases: ReadonlyMap<number, number>;
  /** No type up to this id is missing. */
  newest: number;
}

export const TYPES_QUERY = `
  select t.oid, coalesce(item.oid, 0), t.typbasetype
  from pg_catalog.pg_type t left join pg_catalog.pg_type item on item.typarray = t.oid and item.typdelim = ','
  where item.oid is not null or t.typbasetype <> 0`;

export function typeCatalogue(rows: string[][]): TypeCatalogue {
  const column = (at: number) =>
    new Map(rows.filter((row) => row[at] !== '0').map((row) => [Number(row[0]), Number(row[at])]));
  const newest = rows.reduce((most, [type]) => Math.max(most, Number(type)), 0);
  return { items: column(1), bases: column(2), newest };
}

function withoutDomains(type: number, catalogue: TypeCatalogue): number {
  const base = catalogue.bases.get(type);
  return base === undefined ? type : withoutDomains(base, catalogue);
}

const { builtins, getTypeParser } = pg.types;
const TEXT_ARRAY: number = 1009;
const readBytes = getTypeParser(builtins.BYTEA);
const readTexts: (text: string) => unknown[] = getTypeParser(TEXT_ARRAY);

const DECIMALS = [builtins.INT2, builtins.INT4, builtins.INT8, builtins.OID, builtins.NUMERIC];
const JSON_TYPES: number[] = [builtins.JSON, builtins.JSONB];

/** Every other type, dates and times among them, stays the text that the server sent. */
const READERS = new Map<number, Read>([
  ...DECIMALS.map((type): [number, Read] => [type, readDecimal]),
  [builtins.FLOAT4, exactNumber],
  [builtins.FLOAT8, exactNumber],
  ...JSON_TYPES.map((type): [number, Read] => [type, parseJson]),
  [builtins.BOOL, (text) => text === 't'],
  [builtins.BYTEA, (text) => labelBytes(readBytes(text))],
]);

export const isNumberReader = (read: Read): boolean => read === readDecimal || read === exactNumber;

export function readerFor(declared: number, catalogue: TypeCatalogue): Read {
  const type = withoutDomains(declared, catalogue);
  const itemType = catalogue.items.get(type);
  if (itemType === undefined) return READERS.get(type) ?? String;
  const read = readerFor(itemType, catalogue);
  const readItem = (item: unknown): unknown => {
    if (Array.isArray(item)) return item.map(readItem);
    return item === null ? null : read(item as string);
  };
  // A list could not say that its subscripts start elsewhere than at 1, as in [0:1]={a,b}.
  return (text) => (text.startsWith('[') ? text : readTexts(text).map(readItem));
}

/** Numbers, booleans and NULL are spelt the same in JSON as outside it. */
export const dependsOnType = (value: unknown): boolean =>
  typeof value === 'string' || (typeof value === 'object' && value !== null);

/** Binds by the type that the statement wants there, so that "123" is text in a JSON column too. */
export function toPostgres(value: unknown, wanted: number, catalogue: TypeCatalogue): unknown {
  if (value === null || value === undefined) return null;
  const type = withoutDomains(wanted, catalogue);
  if (JSON_TYPES.includes(type)) return writeJson(value);
  if (!Array.isArray(value)) return bindable(value);
  return value.map((item) => toPostgres(item, catalogue.items.get(type) ?? type, catalogue));
}
