import { STRICT_NAMES } from '../absent.ts';
import { INTL_METHODS } from './host-functions.ts';

// JavaScript that runs inside QuickJS, once, before the snapshot is taken.

const LOCALES = `
const timeOf = (date) => {
  const time = date === null ? NaN : new Date(date).getTime();
  if (Number.isNaN(time)) throw new RangeError('Invalid date: ' + date);
  return time;
};
// JSON has no NaN, Infinity or BigInt, but Intl reads numbers from text.
const numeric = (value) => (typeof value === 'bigint' || typeof value === 'string' ? String(value) : String(+value));
const prepare = { DateTimeFormat: timeOf, NumberFormat: numeric, PluralRules: numeric, Collator: String };
globalThis.Intl = {};
for (const [kind, methods] of Object.entries(${JSON.stringify(INTL_METHODS)})) {
  Intl[kind] = function (locales, options) {
    return Object.fromEntries(methods.map((method) => [method, (...given) => {
      const values = given.slice(0, method === 'formatRange' || /^(Collator|Relative)/.test(kind) ? 2 : 1);
      return call('intl', kind, locales, options, method, values.map(prepare[kind] ?? ((value) => value)));
    }]));
  };
}
const DATE = ['year', 'month', 'day'];
const TIME = ['hour', 'minute', 'second'];
const dateFormatter = (defaults, deciding) => function (locales, options) {
  if (Number.isNaN(this.getTime())) return 'Invalid Date';
  const chosen = [...defaults, ...deciding, 'dateStyle', 'timeStyle'].some((key) => options?.[key] !== undefined);
  const fields = chosen ? {} : Object.fromEntries(defaults.map((key) => [key, 'numeric']));
  return call('intl', 'DateTimeFormat', locales, { ...options, ...fields }, 'format', [this.getTime()]);
};
Date.prototype.toLocaleString = dateFormatter([...DATE, ...TIME], ['weekday', 'dayPeriod', 'fractionalSecondDigits']);
Date.prototype.toLocaleDateString = dateFormatter(DATE, ['weekday']);
Date.prototype.toLocaleTimeString = dateFormatter(TIME, ['dayPeriod', 'fractionalSecondDigits']);
Number.prototype.toLocaleString = BigInt.prototype.toLocaleString = function (locales, options) {
  return call('intl', 'NumberFormat', locales, options, 'format', [numeric(this)]);
};
Array.prototype.toLocaleString = Object.getPrototypeOf(Int8Array).prototype.toLocaleString = function (locales, options) {
  return Array.from(this, (item) => item?.toLocaleString(locales, options) ?? '').join();
};
// A sort would spend most of its time asking the host. These characters collate as their lower case does in ASCII.
const SIMPLE = /^[A-Za-z0-9 ./-]*$/;
String.prototype.localeCompare = function (other, locales, options) {
  const left = String(this), right = String(other);
  if (locales !== undefined || options !== undefined || !SIMPLE.test(left + right)) {
    return call('intl', 'Collator', locales, options, 'compare', [left, right]);
  }
  const lowerLeft = left.toLowerCase(), lowerRight = right.toLowerCase();
  if (lowerLeft !== lowerRight) return lowerLeft < lowerRight ? -1 : 1;
  return left === right ? 0 : left > right ? -1 : 1;
};
String.prototype.toLocaleUpperCase = function (locales) { return call('changeCase', String(this), true, locales); };
String.prototype.toLocaleLowerCase = function (locales) { return call('changeCase', String(this), false, locales); };
globalThis.toZonedTime = (date, zone) => call('toZonedTime', timeOf(date), String(zone));
globalThis.fromZonedTime = (text, zone) => {
  if (!/^\\d{4}-\\d\\d-\\d\\d([T ]\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?)?$/.test(text)) {
    throw new RangeError('fromZonedTime takes a time with no offset, such as 2030-01-31T09:00, not ' + text);
  }
  return new Date(call('fromZonedTime', timeOf(text.replace(' ', 'T')), String(zone)));
};`;

const HELPERS = `
for (const name of ['atob', 'btoa', 'toBase64', 'fromBase64']) {
  globalThis[name] = (text) => {
    if (typeof text !== 'string') throw new TypeError(name + ' takes text, not ' + typeof text);
    return call(name, text);
  };
}
globalThis.toQueryString = (values) => Object.entries(values)
  .flatMap(([name, value]) => [value].flat().filter((item) => item != null).map((item) => [name, item]))
  .map((pair) => pair.map(encodeURIComponent).join('='))
  .join('&');
globalThis.crypto = { randomUUID: () => call('randomUUID') };
// The engine's own generator would start from the snapshot's seed in every call.
Math.random = random;
const show = (value) => {
  if (typeof value !== 'object' || value === null || value instanceof Error) return String(value);
  try { return stringify(value, loosely); } catch { return String(value); }
};
const write = (...values) => log(stringify(values.map(show).join(' ')));
globalThis.console = { log: write, info: write, warn: write, error: write, debug: write };`;

const ABSENCE = `
const absent = (path) => Object.assign(new Error(path + ' has no value'), { absentPath: path });
globalThis.__present = (path, value) => {
  if (value === undefined) throw absent(path);
  return value;
};
const strict = (data, path) => typeof data !== 'object' || data === null ? data : new Proxy(data, {
  get(target, key) {
    if (typeof key === 'symbol' || key === 'toJSON' || key === 'then') return target[key];
    if (!(key in target)) throw absent(path + '.' + key);
    return strict(target[key], path + '.' + key);
  },
});`;

const RESULTS = `
const loosely = (_key, value) => {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Set || value instanceof Iterator || ArrayBuffer.isView(value)) return [...value];
  return value instanceof Map ? Object.fromEntries(value) : value;
};
// Plain JSON would quietly turn these into null or {}.
function exactly(key, value) {
  const type = typeof value;
  if (type === 'string' || type === 'boolean') return value;
  if (type === 'number') {
    if (value - value === 0) return value;
    throw new TypeError('The result holds ' + value + ', which is not a usable number');
  }
  if (value === null && this[key] instanceof Date) throw new TypeError('The result holds an invalid date');
  if (type === 'function') throw new TypeError('The result holds a function; call it with ()');
  if (value instanceof Promise) throw new TypeError('The result holds a promise; await it');
  return value instanceof Error ? { name: value.name, message: value.message } : loosely(key, value);
}
// Freed on a failure, so that there is room to describe one even when memory has run out.
let reserve = new ArrayBuffer(32768);
const report = (error) => {
  reserve = null;
  // With no memory left for an error object, the engine throws null.
  const message = error === null ? 'out of memory' : show(error).replace(/^Error: /, '');
  fail(stringify({ message: message.slice(0, 10000), stack: error?.stack, absent: error?.absentPath }));
};
const finish = (value) => {
  try { succeed(stringify(value, exactly), stringify(globalThis.__digits)); } catch (error) { report(error); }
};`;

/** Evaluates to a function that takes the host's hooks and gives the function that starts a job. */
export const PRELUDE = `(host, random, log, succeed, fail) => {
const { parse, stringify } = JSON;
const call = (...request) => {
  const { value, error } = parse(host(stringify(request)));
  if (error !== undefined) throw new RangeError(error);
  return value;
};
${LOCALES}${HELPERS}${ABSENCE}${RESULTS}
return (program, data) => {
  try {
    globalThis.__lenient = data;
    const guard = (name) => (${JSON.stringify(STRICT_NAMES)}.includes(name) ? strict(data[name], name) : data[name]);
    const value = program(...Object.keys(data).map(guard));
    if (value instanceof Promise) value.then(finish, report);
    else finish(value);
  } catch (error) {
    report(error);
  }
};
}`;
