import { ExactNumber, isPlainObject, type PlainObject } from '../../../base/exact-json.ts';

// Real documents break the specification in every way, so each value is read for what it can give.

export const objectOf = (value: unknown): PlainObject => (isPlainObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (value === undefined || value === null ? [] : [value].flat());
export const textOf = (value: unknown): string =>
  typeof value === 'string' || typeof value === 'number' || value instanceof ExactNumber ? String(value).trim() : '';
export const textsOf = (value: unknown): string[] => listOf(value).map(textOf).filter(Boolean);
export const isTrue = (value: unknown): boolean => value === true || value === 'true';

/** `undefined` for an object with nothing in it, so that it is left out of the file. */
export function mapOf<Value>(entries: Iterable<[string, Value | undefined]>): Record<string, Value> | undefined {
  const given = [...entries].filter((entry): entry is [string, Value] => entry[1] !== undefined);
  return given.length > 0 ? Object.fromEntries(given) : undefined;
}

export function unusedName(wanted: string, taken: { has(name: string): boolean }): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted}_${count}`;
  return name;
}

/** Cuts at the end of a sentence where it can, and marks the cut. */
export function shorten(text: string, longest: number): string {
  const clean = text
    .replace(/\r\n?/g, '\n')
    .replace(/[ \t]+/g, ' ')
    .replace(/ ?\n ?/g, '\n')
    .trim();
  if (clean.length <= longest) return clean;
  const start = clean.slice(0, longest + 1);
  const sentences = /^.{15,}(?:\.(?=\s)|。)/s.exec(start)?.[0];
  return sentences ? `${sentences} …` : `${start.replace(/\s\S{0,20}$|[\ud800-\udbff]$/, '')}…`;
}
