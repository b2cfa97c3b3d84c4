import fc from 'fast-check';
import { expect, test } from 'vitest';
import { takeFrame, withFrame } from './body-frame.ts';

const text = fc.string({ unit: fc.constantFrom('"', '\\', '\u0001', '$&', ',', '1', '😀', 'a long piece of text') });
const value = fc.oneof(text, fc.constant('the same in many bodies'), fc.array(fc.nat(3)), fc.jsonValue());
const bodyOf = (fixed, [one, two]) => ({ method: 'tools/call', one, fixed, _meta: { client: 'a busy one' }, two });

test('a body comes back whole, and each of its values can be found in one piece', () => {
  let framed = 0;
  fc.assert(
    fc.property(value, fc.array(fc.tuple(value, value), { minLength: 2, maxLength: 5 }), (fixed, varying) => {
      const whole = varying.map((values) => JSON.stringify(bodyOf(fixed, values)));
      const { frame, bodies } = takeFrame(whole);
      expect(bodies.map((body) => withFrame(body, frame))).toEqual(whole);
      if (frame) framed++;
      for (const [at, values] of varying.entries()) {
        const searchable = [fixed, ...values].filter(
          (each) => typeof each === 'string' || !/"/.test(JSON.stringify(each)),
        );
        for (const each of searchable) expect(`${bodies[at]}\n${frame}`).toContain(JSON.stringify(each));
      }
    }),
    { seed: 11, numRuns: 1000 },
  );
  expect(framed).toBeGreaterThan(500);
});
