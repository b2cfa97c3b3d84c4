import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, onTestFinished, test } from 'vitest';
import { Allowance, bytesInFlight } from './byte-budget.ts';
import { parseJson } from './exact-json.ts';

function open(bytesInFlight = 2 ** 30, caller = 'a') {
  const allowance = Allowance.open({ bytesInFlight }, caller);
  onTestFinished(() => allowance.release());
  return allowance;
}

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

test.each([
  ['empty objects', () => '{}'],
  ['nested lists', () => '[[[[]]]]'],
  ['zeros', () => '0'],
  ['keys that never repeat', (index) => `{"k${index.toString(36)}":0}`],
  ['keys that are indexes', () => '{"34":0}'],
  ['numbers that no double holds', () => '1e999'],
  ['rows', (index) => JSON.stringify({ id: index, name: `Person ${index}`, score: index / 7 })],
])('what is taken for %s is more than they take on the heap, and not far more', (_name, item) => {
  const text = Buffer.from(`[${Array.from({ length: 100_000 }, (_, index) => item(index))}]`).toString();
  const allowance = open();
  allowance.take(text.length);
  allowance.takeParsed(text);
  collectGarbage();
  const before = process.memoryUsage().heapUsed;
  const parsed = parseJson(text);
  collectGarbage();
  const used = process.memoryUsage().heapUsed - before + text.length;
  expect(parsed).toHaveLength(100_000);
  expect(bytesInFlight()).toBeGreaterThan(used);
  expect(bytesInFlight()).toBeLessThan(used * 8);
});

test('a request that waits for others is told to come back, and one that can never fit is not', () => {
  open(1000).reserve(700);
  expect(() => open(1000).reserve(100)).toThrow(expect.objectContaining({ code: 'overloaded', retry: undefined }));
  expect(() => open(1000).reserve(800)).toThrow(expect.objectContaining({ code: 'limit_exceeded' }));
  open(1000, 'b').reserve(200);
});

test('a part gives back all but what it keeps, and a value that is passed on counts once', () => {
  const call = open();
  const step = call.part();
  step.take(1_000_000);
  const kept = 'x'.repeat(1000);
  step.end(kept);
  const held = bytesInFlight();
  expect(held).toBeGreaterThan(6000);
  expect(held).toBeLessThan(7000);
  call.part().end(kept);
  call.cover(kept);
  step.take(1_000_000);
  expect(bytesInFlight()).toBe(held);
  call.cover(`${kept}😀`);
  expect(bytesInFlight()).toBeGreaterThan(held * 2);
});

test('it is held until its last user lets go, and takes nothing after that', () => {
  const request = Allowance.open({ bytesInFlight: 1000 }, 'a');
  const run = request.retain().part();
  run.reserve(100);
  request.release();
  expect(bytesInFlight()).toBe(100);
  run.release();
  run.reserve(100);
  expect(bytesInFlight()).toBe(0);
});

test('a value that contains itself is refused', () => {
  const loop = {};
  Object.assign(loop, { a: loop, b: loop });
  expect(() => open().cover(loop)).toThrow('limits.bytesInFlight');
});

test('a large value that a loop passes on is weighed once', () => {
  let looks = 0;
  const shared = {
    get text() {
      looks++;
      return 'x'.repeat(100_000);
    },
  };
  const call = open();
  for (let item = 0; item < 100; item++) call.part().end({ item, shared });
  expect(looks).toBe(1);
});

test('a long string is not taken for another of the same length', () => {
  const call = open();
  call.cover('x'.repeat(100_000));
  const plain = bytesInFlight();
  call.cover('\u0001'.repeat(100_000));
  expect(bytesInFlight()).toBeGreaterThan(plain * 5);
});
