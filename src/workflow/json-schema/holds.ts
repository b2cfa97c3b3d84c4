import { compareDecimals, partsOf } from '../../base/decimals.ts';
import { exactNumber } from '../../base/exact-json.ts';
import { isMultipleOf } from './multiple-of.ts';

/**
 * A keyword for what the place of an argument can hold, such as `float32` or `time(3)`. Databases round or cut what does
 * not fit without a word, and JSON Schema's own keywords can describe neither a float nor a list of any depth.
 */
export const HOLDS = 'x-holds';

/** Says what would be lost of a number or a text. What is not of the kind at all is left for the database to refuse. */
export type LossTest = (text: string) => string | undefined;

const DECIMAL = /^\s*(?:\+|(-))?(\d*)(?:\.(\d*))?(e[+-]?\d{1,6})?\s*$/i;
const SECONDS = /\d\.(\d+)(?![\d.])/;
const TIME_OF_DAY = /(?:^|\s|\dT)(\d{1,2}:[\d:.]+)/i;
const DAY = /^\s*\d+([-/])\d+\1/;
/** UTC is what a time with no zone is taken to be in. */
const OTHER_ZONE = /:[\d.]+(?![\d.:])\s*(?!(Z|UTC|GMT|[+-]00(:?00)?|[AP]M|BC|AD)?\s*$)\S/i;

const ofNumbers =
  (test: LossTest): LossTest =>
  (text) => {
    const [, minus = '', whole, fraction, exponent = ''] = DECIMAL.exec(text) ?? [];
    return whole || fraction ? test(`${minus}${whole || 0}.${fraction || 0}${exponent}`) : undefined;
  };

function lossAsFloat32(text: string): string | undefined {
  const float = Math.fround(Number(text));
  const { digits, power } = partsOf(text);
  // Databases print the fewest digits that lead back to the float. At a power of two, those need not be the nearest.
  const allowed = 10 ** power * (Number.isInteger(Math.log2(Math.abs(float))) ? 0.999 : 0.501);
  if (!digits || (digits.length <= 17 && Math.abs(float - Number(text)) <= allowed)) return undefined;
  return `would be rounded to about ${Number(float.toPrecision(7))}, since a 32-bit float holds it (send 6 significant digits at most)`;
}

function lossAsFloat64(text: string): string | undefined {
  const [given, double] = [exactNumber(text), Number(text)];
  if (typeof given !== 'string' && compareDecimals(given, double) === 0) return undefined;
  return `would be rounded to ${double}, since a 64-bit float holds it (send that, if it will do)`;
}

/** SQLite stores a text that spells a number as that number, unless its column's type says text. */
function lossAsNumber(text: string): string | undefined {
  const isInt64 = /^(0|-?[1-9]\d{0,18})$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
  if (isInt64 || String(Number(text)) === text) return undefined;
  return ofNumbers(() => `would be stored as the number ${Number(text)}, since its column's type is not text`)(text);
}

function lossOfPlaces(text: string, places: number): string | undefined {
  const step = Number(`1e${-places}`);
  return isMultipleOf(String(exactNumber(text)), step) ? undefined : `must be a multiple of ${step}`;
}

function lossOfSeconds(text: string, places: number): string | undefined {
  const fraction = SECONDS.exec(text.slice(text.indexOf(':') + 1))?.[1] ?? '';
  return /[1-9]/.test(fraction.slice(places)) ? `must have at most ${places} decimal places of a second` : undefined;
}

const lossOfZone = (text: string): string | undefined =>
  OTHER_ZONE.test(text.slice(0, 200)) ? 'must have no time zone, since none is stored' : undefined;

const TESTS: Record<string, (places: number) => LossTest> = {
  float32: () => ofNumbers(lossAsFloat32),
  float64: () => ofNumbers(lossAsFloat64),
  numeric: () => lossAsNumber,
  decimal: (places) => ofNumbers((text) => (Number.isNaN(places) ? undefined : lossOfPlaces(text, places))),
  date: () => (text) => (/[1-9]/.test(TIME_OF_DAY.exec(text)?.[1] ?? '') ? 'must have no time of day' : undefined),
  time: (places) => (text) =>
    DAY.test(text) ? 'must have no date' : (lossOfSeconds(text, places) ?? lossOfZone(text)),
  timestamp: (places) => (text) => lossOfSeconds(text, places) ?? lossOfZone(text),
  seconds: (places) => (text) => lossOfSeconds(text, places),
};

/** Several kinds, with spaces between, must all hold the value. */
export function lossTest(holds: unknown): LossTest {
  const tests = String(holds).split(' ').map(testOfKind);
  return (text) => tests.map((test) => test(text)).find(Boolean);
}

function testOfKind(written: string): LossTest {
  const [, kind = '', places] = /^(\w+)(?:\((-?\d{1,3})\))?$/.exec(written) ?? [];
  const test = Object.hasOwn(TESTS, kind) && TESTS[kind];
  if (!test) throw new Error(`${HOLDS} must be one of ${Object.keys(TESTS).join(', ')}`);
  return test(Number(places ?? (kind === 'decimal' ? Number.NaN : 0)));
}
