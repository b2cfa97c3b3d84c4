import { expect, test } from 'vitest';
import { z } from 'zod';
import { refusingUnknownKeys } from './strict-settings.ts';

const tree = z.object({
  name: z.string().default('root'),
  get children() {
    return z.array(tree).optional();
  },
});
const settings = refusingUnknownKeys(
  z.object({
    tree: tree.optional(),
    either: z.union([z.string(), z.object({ id: z.number() }).transform(({ id }) => id)]).optional(),
    byName: z.record(z.string(), z.object({ on: z.boolean() })).optional(),
    loose: z.looseObject({}).optional(),
  }),
);

test.each([
  { extra: 1 },
  { tree: { children: [{ children: [{ nmae: 'x' }] }] } },
  { either: { id: 1, extra: 1 } },
  { byName: { a: { on: true, extra: 1 } } },
])('refuses the unknown key in %j', (value) => {
  expect(settings.safeParse(value).success).toBe(false);
});

test('keeps defaults, transforms and maps that take any key', () => {
  expect(settings.parse({ tree: { children: [{}] }, either: { id: 7 }, loose: { any: 1 } })).toEqual({
    tree: { name: 'root', children: [{ name: 'root' }] },
    either: 7,
    loose: { any: 1 },
  });
});
