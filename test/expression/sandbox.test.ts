import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { limitsSchema } from '../../src/base/limits.ts';
import { evaluate, patientLimits } from './site.ts';

describe('isolation', () => {
  test('nothing carries over from one call to the next', async () => {
    await evaluate(`(globalThis.kept = 1, Object.prototype.kept = 1, JSON.stringify = null, Array.prototype.map = null,
      Promise.resolve().then(() => { globalThis.late = 1 }), 0)`);
    const seen = await evaluate('[globalThis.kept, {}.kept, globalThis.late].map((x) => JSON.stringify(x ?? 0))');
    expect(seen).toEqual(['0', '0', '0']);
  });

  test('random values differ between calls', async () => {
    for (const source of ['Math.random()', 'crypto.randomUUID()']) {
      expect(await evaluate(source)).not.toEqual(await evaluate(source));
    }
  });

  test('only named data goes in, as a copy', async () => {
    const steps = {
      used: { rows: [2, 1] },
      get other() {
        throw new Error('read');
      },
    };
    expect(await evaluate('steps.used.rows.sort()', { steps })).toEqual([1, 2]);
    expect(steps.used.rows).toEqual([2, 1]);
  });

  test('the host is out of reach', async () => {
    expect(await evaluate("Math.random.constructor('return typeof process + typeof require')()")).toBe(
      'undefinedundefined',
    );
  });
});

describe('limits', () => {
  const hasty = limitsSchema.parse({ expression: '50ms' });
  const small = { ...patientLimits, sandboxMemory: 2 ** 24 };
  const expectRecovery = async (limits) =>
    expect(await evaluate("'a'.repeat(2)", {}, { ...limits, expression: patientLimits.expression })).toBe('aa');

  test.each([
    '(() => { for (;;); })()',
    "/(a+)+$/.test('a'.repeat(60) + 'b')",
    "'a'.repeat(1e6).includes('a'.repeat(5e5) + 'b')",
    'Array(2 ** 32 - 1).indexOf(1)',
    '((bytes) => { for (;;) bytes.slice() })(new Uint8Array(1e7))',
    '(() => { for (;;) try { Math.random() } catch {} })()',
    '(() => { for (;;) (async () => { for (;;); })() })()',
    '(async () => { for (;;) await 0 })()',
  ])('%s ends at the time limit', async (source) => {
    await expect(evaluate(source, {}, hasty)).rejects.toThrow(/more than 50ms.*limits\.expression/);
    await expectRecovery(hasty);
  });

  test.each([
    ['((all) => { for (;;) all.push({ n: all.length }) })([])', small],
    ['(() => { globalThis.all = []; for (;;) globalThis.all = [globalThis.all] })()', small],
    ["'x'.repeat(2 ** 25)", small],
    ["'é'.repeat(3e6)", small],
    ['((all) => { for (;;) all.push(new Uint8Array(1e7)) })([])', patientLimits],
  ])('%s ends at the memory limit', async (source, limits) => {
    await expect(evaluate(source, {}, limits)).rejects.toThrow(/of memory.*limits\.sandboxMemory/);
    await expectRecovery(limits);
  });

  test('data too large for the memory is refused', async () => {
    const scope = { args: 'x'.repeat(2e7) };
    await expect(evaluate('args.trim()', scope, small)).rejects.toThrow('limits.sandboxMemory');
    await expectRecovery(small);
  });

  test.each(['((f) => f(f))((f) => f(f))', "JSON.parse('['.repeat(1e6))"])('%s overflows cleanly', async (source) => {
    for (let round = 0; round < 30; round++) await expect(evaluate(source)).rejects.toThrow('overflowed the stack');
    expect(await evaluate('(function depth(n) { return n && 1 + depth(n - 1) })(500)')).toBe(500);
  });
});

describe('built-ins', () => {
  test.each([
    ["new Date('2030-01-31T09:00').toISOString()", '2030-01-31T09:00:00.000Z'],
    ['[new Date(0).getHours(), new Date(0).getTimezoneOffset()]', [0, 0]],
    ["new Date(0).toLocaleTimeString('de')", '00:00:00'],
    ["new Date(0).toLocaleString('sv', { timeZone: 'Asia/Kolkata' })", '1970-01-01 05:30:00'],
    ["new Date(0).toLocaleDateString('fr', { month: 'long' })", 'janvier'],
    ['new Date(0).toLocaleDateString()', '1/1/1970'],
    ["new Intl.DateTimeFormat('zh', { dateStyle: 'long' }).format(new Date(0))", '1970年1月1日'],
    ["toZonedTime('2030-07-01T12:00Z', 'America/New_York')", '2030-07-01T08:00:00-04:00'],
    ["toZonedTime(0, 'UTC')", '1970-01-01T00:00:00+00:00'],
    ["fromZonedTime('2030-07-01', 'Asia/Shanghai')", '2030-06-30T16:00:00.000Z'],
    ["fromZonedTime('2024-03-10 02:30', 'America/New_York')", '2024-03-10T07:30:00.000Z'],
    ["fromZonedTime('2024-11-03T01:30', 'America/New_York')", '2024-11-03T05:30:00.000Z'],
    ["(1234.5).toLocaleString('en', { style: 'currency', currency: 'USD' })", '$1,234.50'],
    ['[1000, 2].map(new Intl.NumberFormat().format)', ['1,000', '2']],
    ['(12345678901234567890n).toLocaleString()', '12,345,678,901,234,567,890'],
    ["['z', 'Ä', 'b'].sort((a, b) => a.localeCompare(b))", ['Ä', 'b', 'z']],
    ["'i'.toLocaleUpperCase('tr')", 'İ'],
    ["new Intl.RelativeTimeFormat('en').format(-2, 'day')", '2 days ago'],
    ["[toBase64('北京'), fromBase64('5YyX5Lqs'), btoa('a:b')]", ['5YyX5Lqs', '北京', 'YTpi']],
    ["toQueryString({ q: 'a&b', id: [1, 2], gone: undefined })", 'q=a%26b&id=1&id=2'],
    ["[new Set([1]), new Map([['a', 2n]]), 2n ** 64n]", [[1], { a: 2 }, '18446744073709551616']],
  ])('%s, whatever the zone of the host', async (source, expected) => {
    vi.stubEnv('TZ', 'Asia/Tokyo');
    onTestFinished(() => void vi.unstubAllEnvs());
    expect(new Date(0).getHours()).toBe(9);
    expect(await evaluate(source)).toEqual(expected);
  });

  test.each([
    ["toZonedTime(0, 'Mars/Base')", 'Mars/Base'],
    ["toZonedTime(null, 'UTC')", 'Invalid date'],
    ["fromZonedTime('2030-01-01T00:00Z', 'UTC')", 'no offset'],
    ["new Date('soon')", 'invalid date'],
    ["[Number('x')]", 'NaN'],
    ['Date.now', 'call it with ()'],
  ])('%s is an error', async (source, message) => {
    await expect(evaluate(source)).rejects.toThrow(message);
  });
});
