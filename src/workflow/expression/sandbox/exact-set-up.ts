import { calculate } from '../exact-arithmetic.ts';

/** Runs in the sandbox before a program whose data holds long numbers. `__digits` is reported with the result. */
export const SET_UP = String.raw`(numbers) => {
const calculate = ${calculate};
const long = new Set(numbers.map(([text]) => text));
const onlyUnder = new Map(numbers.filter(([, keys]) => keys));
const digits = (globalThis.__digits = { made: [], asText: [], parsed: [] });
const isNumber = (value) => typeof value === 'number' || long.has(value);
globalThis.__asText = (value) => (long.has(value) && digits.asText.push(value), value);
globalThis.__made = (result) => {
  if (typeof result === 'string' && !long.has(result)) long.add(result), digits.made.push(result);
  return result;
};
const exactly = (operator, left, right) => __made(calculate(operator, left, right));
// As ++ and -- give it: made a number, unless it is a long one.
globalThis.__first = (value) => (long.has(value) ? value : value++);
globalThis.__operate = (operator, left, right, plainly) =>
  (long.has(left) || long.has(right)) && isNumber(left) && isNumber(right) ? exactly(operator, left, right) : __asText(plainly(left, right));
globalThis.__date = (...given) => new Date(...given.map((value) => (long.has(value) ? Number(value) : value)));
globalThis.__sign = (operator, value, plainly) => (long.has(value) ? exactly(operator, 0, value) : plainly(value));
for (const name of ['floor', 'ceil', 'round', 'trunc', 'abs']) {
  const plainly = Math[name];
  Math[name] = (value) => (long.has(value) ? exactly(name, value, 0) : plainly(value));
}
for (const [name, operator] of [['max', '>'], ['min', '<']]) {
  const plainly = Math[name];
  Math[name] = (...values) => values.some((value) => long.has(value)) && values.every(isNumber)
    ? values.reduce((best, value) => (calculate(operator, value, best) ? value : best))
    : plainly(...values);
}
const { pow } = Math;
Math.pow = (left, right) => __operate('**', left, right, pow);
// A long number is text, and so lacks these.
const { toString } = String.prototype;
String.prototype.toString = function (radix) {
  const text = toString.call(this);
  return radix && radix !== 10 && long.has(text) ? BigInt(text).toString(radix) : text;
};
for (const name of ['toFixed', 'toLocaleString']) {
  const ofText = ''[name];
  String.prototype[name] = function (...given) {
    if (!long.has('' + this)) return ofText.call(this);
    const places = given[0] ?? 0;
    const fixed = ['en', { useGrouping: false, minimumFractionDigits: places, maximumFractionDigits: places }];
    return __asText(Intl.NumberFormat(...(name === 'toFixed' ? fixed : given)).format('' + this));
  };
}
const { parse, stringify } = JSON;
const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*/g;
// Gives each text and number of some JSON to a function, with the key before it.
const mapTokens = (json, change) => {
  if (!/[\d.]{16}/.test(json)) return json;
  let key = '';
  return json.replace(TOKEN, (token, quoted, colon) => {
    if (colon) key = parse(quoted);
    return colon || token.length < 16 ? token : change(quoted ? token.slice(1, -1) : token, !!quoted, key) ?? token;
  });
};
JSON.parse = (json, ...more) => {
  parse(json);
  return parse(mapTokens(String(json), (text, isText, key) => {
    if (isText) return void (/^-?[\d.]+$/.test(text) && digits.asText.push(text));
    if (String(Number(text)) === text || typeof calculate('+', text, 0) !== 'string') return;
    long.add(text);
    digits.parsed.push([text, key]);
    return '"' + text + '"';
  }), ...more);
};
JSON.stringify = (...given) => mapTokens(stringify(...given), (text, isText, key) => {
  if (!isText || !long.has(text)) return;
  if (!onlyUnder.has(text) && !digits.asText.includes(text)) return text;
  if (onlyUnder.get(text)?.includes(key) || digits.parsed.some((one) => one[0] === text && one[1] === key)) return text;
});
}`.replace(/\/\/.*|\n/g, ' ');
