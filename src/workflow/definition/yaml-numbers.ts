import type { Scalar } from 'yaml';
import { exactNumber } from '../../base/exact-json.ts';
import type { Path } from '../../base/source-place.ts';
import type { Written } from '../written.ts';
import type { Trap } from './yaml-traps.ts';

const DECIMAL = /^-?(\.\d+|(0|[1-9]\d*)(\.\d*)?)([eE][+-]?\d+)?$/;
const CONNECTION_TEXTS = ['headers', 'query'];
const SERVICE_TEXTS = ['args', 'env', 'headers', 'oauth', 'includeTools', 'excludeTools'];
const SCHEMA_VALUES = ['default', 'const', 'enum', 'examples'];
const BOUND = /^(m|exclusiveM)(in|ax)imum$|^multipleOf$/;

/** Where a scalar stands. */
export interface Place {
  path: Path;
  isKey: boolean;
  /** The `type` beside it, or beside its list, if it is in a schema. */
  type: unknown;
}

/** What the place can hold, where that is known. */
function wantedAt({ path, isKey, type }: Place, written: Written | undefined): 'text' | 'number' | 'bound' | undefined {
  const keys = path.filter((part) => typeof part === 'string');
  const [step, map, key = ''] = [keys.at(-3) ?? '', keys.at(-2) ?? '', keys.at(-1)];
  if (isKey || (keys[0] === 'service' && SERVICE_TEXTS.includes(keys[1] ?? ''))) return 'text';
  if ((keys[0] === 'connections' ? CONNECTION_TEXTS : written?.steps[step]?.textMaps)?.includes(map)) return 'text';
  const inSchema = keys[0] === 'tools' && (keys[2] === 'input' || keys[2] === 'output' || keys.includes('schema'));
  if (inSchema && BOUND.test(key)) return 'bound';
  if (inSchema && SCHEMA_VALUES.includes(key) && type === 'string') return 'text';
  return key === 'temperature' || (inSchema && (type === 'number' || type === 'integer')) ? 'number' : undefined;
}

/**
 * YAML takes 01234, 0x10, +15550100 and 1.10 for numbers, and drops their spelling. This gives the scalar the value
 * that loses nothing, and a warning where the author may have meant the other.
 */
export function settleNumber(scalar: Scalar, place: Place, written?: Written): Trap | undefined {
  const { value, source = '' } = scalar;
  const isNumber = typeof value === 'number' || typeof value === 'bigint';
  if (!isNumber && typeof value !== 'boolean') return undefined;
  const wanted = wantedAt(place, written);
  const spelledPlainly = source === String(isNumber ? Number(value) : value);
  // A plain 8080 or true becomes the same text when it is sent, but would not fit a schema that says "string".
  if (wanted === 'text' && !scalar.tag && (!spelledPlainly || place.type === 'string')) scalar.value = source;
  if (!isNumber || scalar.value === source) return undefined;

  const isDecimal = DECIMAL.test(source);
  const digits = isDecimal ? source.replace(/^(-?)\./, '$10.').replace(/\.(?!\d)/, '') : String(value);
  const exact = spelledPlainly ? Number(value) : exactNumber(digits);
  scalar.value = wanted === 'bound' && typeof exact === 'string' ? Number(value) : exact;
  if (scalar.tag || wanted === 'bound' || wanted === 'number' || String(scalar.value) === source) return undefined;
  if (!isDecimal) scalar.value = source;
  const asNumber = Number.isFinite(Number(value)) ? `, or write ${Number(value)} for the number` : '';
  return {
    severity: 'warning',
    offset: scalar.range?.[0] ?? 0,
    message: `${source} is read as ${isDecimal ? `the number ${scalar.value}` : 'text'}.`,
    remedy: `Put it in quotes for text${asNumber}.`,
  };
}
