import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/paths.ts';
import { evaluate } from './site.ts';

test("the manual's built-ins give what it says", async () => {
  const [, section] = readFileSync(packageFile('docs/expressions.md'), 'utf8').split(/^## (?:Built-ins|Code steps)$/m);
  const examples = [...section.matchAll(/^\| `(.+)` \| `(.+)` \|$/gm)];
  expect(examples.length).toBeGreaterThan(5);
  for (const [, source, expected] of examples) expect(await evaluate(source)).toBe(expected);
});
