import { distance } from 'fastest-levenshtein';
import { isPlainObject } from '../../../base/exact-json.ts';
import type { Scope } from '../../expression/types.ts';

const PLAIN_PATH =
  /^\$\{\{\s*(\w+(?:\??\.\w+|(?:\?\.)?\[(?:'[\w-]+'|"[\w-]+")\])+)\s*(?:(?:\?\?|\|\|)\s*(?:null|false|''|"")\s*)?\}\}$/;
/** In a shorter name one letter makes another word, as in `next` and `text`. */
const LONG_NAME = 6;

export const isPlainPath = (expression: string): boolean => PLAIN_PATH.test(expression);

const bare = (name: string): string => name.toLowerCase().replace(/[_-]/g, '');

function isSlipOf(written: string, name: string): boolean {
  const [a, b] = [bare(written), bare(name)];
  return [...a].sort().join() === [...b].sort().join() || (a.length >= LONG_NAME && distance(a, b) === 1);
}

const namesIn = (expression: string): string[] => PLAIN_PATH.exec(expression)?.[1]?.match(/[\w-]+/g) ?? [];

/** Whether the page has the field that a plain path names, even if it is null. */
export function hasField(expression: string, page: Scope): boolean {
  let value: unknown = page;
  for (const name of namesIn(expression)) {
    if (!isPlainObject(value) || !Object.hasOwn(value, name)) return false;
    value = value[name];
    if (value === null) return true;
  }
  return value !== page;
}

/**
 * A last page often has no pointer at all, so a wrong name looks like the end of the list. It shows only when the page
 * has a value under nearly that name. Gives both names then.
 */
export function misspeltPointer(expression: string, page: Scope): { written: string; found: string } | undefined {
  let value: unknown = page;
  for (const written of namesIn(expression)) {
    if (!isPlainObject(value)) return undefined;
    const outer = value;
    if (!Object.hasOwn(outer, written)) {
      const found = Object.keys(outer).find((name) => outer[name] && isSlipOf(written, name));
      return found === undefined ? undefined : { written, found };
    }
    value = outer[written];
  }
  return undefined;
}
