import { exactNumber } from '../../../../src/base/exact-json.ts';

/** As in YAML, `5` and `true` are not text. `007` and `1.50` stay text, since they would not come back as typed. */
export function typedValue(text: string): unknown {
  if (text === 'true' || text === 'false') return text === 'true';
  const number = /^-?\d/.test(text) ? exactNumber(text) : text;
  return String(number) === text ? number : text;
}

/** Text that the file spells out, such as `'10001'`, stays text whatever it is changed to. */
export const staysText = (value: unknown): boolean =>
  typeof value === 'string' && value !== '' && !value.includes('${{');
