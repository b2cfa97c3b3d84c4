import pg from 'pg';
import { exactNumber, parseExactJson } from '../../../base/exact-json.ts';
import { bindable, labelBytes } from '../rows.ts';

type Read = (text: string) => unknown;

/** The type of the items of each array type, by their ids in one database. */
export type ItemTypes = ReadonlyMap<number, number>;

export const ITEM_TYPES_QUERY = `
  select list.oid, coalesce(nullif(item.typbasetype, 0), item.oid)
  from pg_catalog.pg_type list join pg_catalog.pg_type item on item.oid = list.typelem
  where list.typcategory = 'A' and list.typlen = -1 and item.typarray = list.oid and item.typdelim = ','`;

const { builtins, getTypeParser } = pg.types;
const TEXT_ARRAY: number = 1009;
const readBytes = getTypeParser(builtins.BYTEA);
const readTexts: (text: string) => unknown[] = getTypeParser(TEXT_ARRAY);

const NUMBERS = [
  builtins.INT2,
  builtins.INT4,
  builtins.INT8,
  builtins.OID,
  builtins.FLOAT4,
  builtins.FLOAT8,
  builtins.NUMERIC,
];
const JSON_TYPES: number[] = [builtins.JSON, builtins.JSONB];

/** Every other type, dates and times among them, stays the text that the server sent. */
const READERS = new Map<number, Read>([
  ...NUMBERS.map((type): [number, Read] => [type, exactNumber]),
  ...JSON_TYPES.map((type): [number, Read] => [type, parseExactJson]),
  [builtins.BOOL, (text) => text === 't'],
  [builtins.BYTEA, (text) => labelBytes(readBytes(text))],
]);

export function readerFor(type: number, itemTypes: ItemTypes): Read {
  const itemType = itemTypes.get(type);
  if (itemType === undefined) return READERS.get(type) ?? String;
  const read = readerFor(itemType, itemTypes);
  const readItem = (item: unknown): unknown => {
    if (Array.isArray(item)) return item.map(readItem);
    return item === null ? null : read(item as string);
  };
  return (text) => readTexts(text).map(readItem);
}

/** A list is an array, or JSON text where the statement wants JSON. */
export function toPostgres(value: unknown, wanted?: number): unknown {
  if (!Array.isArray(value) || JSON_TYPES.includes(wanted ?? 0)) return bindable(value);
  return value.map((item) => toPostgres(item));
}
