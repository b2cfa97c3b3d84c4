import { ExactNumber, PatchbayError } from 'patchbay-mcp';

// JSON has no ObjectIds or dates, so they are written in MongoDB's Extended JSON: {$oid: …} and {$date: …}.

const TYPE_KEYS = /^\$(oid|date|number(Int|Long|Double|Decimal)|binary|uuid|timestamp)$/;
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(:\d\d(\.\d{1,3})?)?(Z|[+-]\d\d:\d\d))?$/;

export const isMap = (value) =>
  typeof value === 'object' && value !== null && !Array.isArray(value) && !(value instanceof ExactNumber);

/** Such as `{$oid: …}`, which stands for one value and is no operator. */
export const isTyped = (value) =>
  isMap(value) && Object.keys(value).length === 1 && TYPE_KEYS.test(Object.keys(value)[0]);

const mapValues = (map, change) => Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));

export function toBson(value, BSON) {
  if (Array.isArray(value)) return value.map((item) => toBson(item, BSON));
  if (isMap(value) && !isTyped(value)) return mapValues(value, (inner) => toBson(inner, BSON));
  try {
    if (isTyped(value)) return typed(value, BSON);
    // The driver would store a whole number past 32 bits as a double.
    const isLong = Number.isInteger(value) && Math.abs(value) >= 2 ** 31 && Math.abs(value) < 1e21;
    return isLong || value instanceof ExactNumber ? longNumber(String(value), BSON) : value;
  } catch (error) {
    throw new PatchbayError('invalid_arguments', `MongoDB cannot hold ${JSON.stringify(value)}: ${error.message}`);
  }
}

function longNumber(digits, BSON) {
  const fitsLong = /^-?\d+$/.test(digits) && BigInt.asIntN(64, BigInt(digits)) === BigInt(digits);
  return fitsLong ? BSON.Long.fromString(digits) : BSON.Decimal128.fromString(digits);
}

function typed(value, BSON) {
  const [[key, inner]] = Object.entries(value);
  if (key === '$numberLong') return BSON.Long.fromStringStrict(String(inner));
  if (key === '$numberDecimal') return BSON.Decimal128.fromString(String(inner));
  if (key === '$numberInt') return BSON.Int32.fromString(String(inner));
  if (key === '$numberDouble') return BSON.Double.fromString(String(inner));
  if (key === '$date' && !isMap(inner)) {
    const [, day] = ISO_DATE.exec(inner) ?? [];
    // Date would turn 30 February into 2 March, and read a time with no offset in the machine's zone.
    if (!day || !new Date(day).toJSON()?.startsWith(day) || Number.isNaN(Date.parse(inner)))
      throw new Error('write a date as 2026-01-31 or 2026-01-31T09:00:00Z.');
    return new Date(inner);
  }
  const parsed = BSON.EJSON.deserialize(value, { relaxed: false });
  if (!parsed._bsontype && !(parsed instanceof Date)) throw new Error(`it is not a valid ${key}.`);
  return parsed;
}

export function fromBson(value, BSON) {
  if (Array.isArray(value)) return value.map((item) => fromBson(item, BSON));
  if (typeof value === 'number' && !Number.isFinite(value)) return { $numberDouble: String(value) };
  // Bare, a long number would reach a caller as text, and match nothing when it is sent back.
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : { $numberLong: `${value}` };
  if (typeof value !== 'object' || value === null) return value;
  const isDocument = Object.getPrototypeOf(value) === Object.prototype;
  return isDocument ? mapValues(value, (inner) => fromBson(inner, BSON)) : BSON.EJSON.serialize(value);
}
