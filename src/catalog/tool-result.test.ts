import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonOfResult } from './tool-result.ts';

test('the JSON of a result holds all of it, whatever its shape', () => {
  const text = fc.string({ unit: 'binary' });
  const block = fc.record(
    { type: fc.constantFrom('text', 'text', 'image'), text, annotations: fc.constant({ priority: 1 }) },
    { requiredKeys: ['type'] },
  );
  const result = fc.record(
    { content: fc.array(block, { maxLength: 2 }), isError: fc.boolean(), structuredContent: fc.jsonValue() },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(result, (given) => {
      expect(jsonOfResult(given)).toBe(JSON.stringify(given));
    }),
    { seed: 3, numRuns: 2000, examples: [[{ content: [{ type: 'text', text: '"\n\ud800' }] }]] },
  );
});
