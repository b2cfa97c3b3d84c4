import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../../base/errors.ts';

type Options = Record<string, unknown> | null;
type Formatter = Record<string, (...values: unknown[]) => unknown>;
type FormatterClass = new (locales: string[], options: object) => Formatter;

/** The Intl classes that the sandbox can use, with their methods. */
export const INTL_METHODS: Record<string, string[]> = {
  DateTimeFormat: ['format', 'formatToParts', 'formatRange', 'resolvedOptions'],
  NumberFormat: ['format', 'formatToParts', 'formatRange', 'resolvedOptions'],
  RelativeTimeFormat: ['format', 'formatToParts'],
  ListFormat: ['format', 'formatToParts'],
  Collator: ['compare'],
  PluralRules: ['select'],
  DisplayNames: ['of'],
};

const DAY_MS = 86_400_000;
/** Formatters are kept outside the sandbox's memory limit, so what they are made from is bounded. */
const LONGEST_SETTINGS = 2000;
const formatters = new LRUCache<string, Formatter>({ max: 100 });

/** The host's own locale and zone are never the fallback, so every machine gives the same answer. */
const withFallback = (locales: string | string[] | null): string[] => [locales ?? [], 'en-US'].flat();

function intl(kind: string, locales: string | string[] | null, options: Options, method: string, values: unknown[]) {
  if (!Object.hasOwn(INTL_METHODS, kind) || !INTL_METHODS[kind]?.includes(method)) {
    throw new TypeError(`Intl.${kind} has no ${method}`);
  }
  const key = JSON.stringify([kind, locales, options]);
  if (key.length > LONGEST_SETTINGS) throw new RangeError(`The locales and options of Intl.${kind} are too long`);
  let formatter = formatters.get(key);
  if (!formatter) {
    const Class: FormatterClass = Reflect.get(Intl, kind);
    formatter = new Class(withFallback(locales), { timeZone: 'UTC', ...options });
    formatters.set(key, formatter);
  }
  return formatter[method]?.(...values);
}

/** Such as `+05:30`. */
function offsetAt(time: number, timeZone: string): { text: string; milliseconds: number } {
  const formatted = intl('DateTimeFormat', null, { timeZone, timeZoneName: 'longOffset' }, 'format', [time]);
  const [text = '+00:00', sign, hours = 0, minutes = 0, seconds = 0] =
    /([+-])(\d\d):(\d\d)(?::(\d\d))?$/.exec(String(formatted)) ?? [];
  return { text, milliseconds: (sign === '-' ? -1000 : 1000) * (+hours * 3600 + +minutes * 60 + +seconds) };
}

// Arguments arrive as JSON from untrusted code. Each function only computes, and throws on a wrong type.
const FUNCTIONS = {
  intl,
  randomUUID: () => randomUUID(),
  atob: (text: string) => atob(text),
  btoa: (text: string) => btoa(text),
  toBase64: (text: string) => Buffer.from(String(text)).toString('base64'),
  fromBase64: (text: string) => Buffer.from(String(text), 'base64').toString(),
  changeCase: (text: string, upper: boolean, locales: string | null) =>
    upper ? text.toLocaleUpperCase(withFallback(locales)) : text.toLocaleLowerCase(withFallback(locales)),
  toZonedTime(time: number, zone: string): string {
    const { text, milliseconds } = offsetAt(time, zone);
    return new Date(time + milliseconds).toISOString().replace(/\.\d+Z$/, text);
  },
  /** As calendars do: a time that a clock change repeats is its first occurrence, and one that it skips moves on. */
  fromZonedTime(wallClock: number, zone: string): number {
    const before = wallClock - offsetAt(wallClock - DAY_MS, zone).milliseconds;
    const after = wallClock - offsetAt(wallClock + DAY_MS, zone).milliseconds;
    return [before, after].find((time) => time + offsetAt(time, zone).milliseconds === wallClock) ?? before;
  },
};

/** Takes `[name, ...arguments]` and gives `{value}` or `{error}`, both as JSON. */
export function callHost(request: string): string {
  try {
    const [name, ...values] = JSON.parse(request);
    return JSON.stringify({ value: Reflect.apply(FUNCTIONS[name as keyof typeof FUNCTIONS], undefined, values) });
  } catch (error) {
    return JSON.stringify({ error: messageOf(error) });
  }
}
