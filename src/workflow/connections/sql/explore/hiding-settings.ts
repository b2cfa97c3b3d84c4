import { z } from 'zod';
import type { PlainObject } from '../../../../base/exact-json.ts';
import { matchesGlobIgnoringCase } from '../../../../base/glob.ts';
import type { SqlDatabase } from '../sql-database.ts';
import type { Hiding } from './hiding.ts';

const patterns = z.array(z.string().min(1)).optional();

/** The settings that every kind of database has for exploring. */
export const hidingSettings = {
  hide: patterns.describe(
    'Tables and columns that `schema` and `query` can never reach, as `table` or `table.column`. `*` stands for any characters.',
  ),
  reveal: patterns.describe('Columns that look secret, and would be hidden for it, but are not.'),
};

export type HidingSettings = Partial<Record<keyof Hiding, string[]>>;

export const hidingInChinese = {
  hide: ['隐藏', '`schema` 和 `query` 永远无法访问的表和列，写作 `表` 或 `表.列`，`*` 代表任意字符。'],
  reveal: ['不隐藏', '名称像机密、默认会被隐藏，但其实可以公开的列。'],
} as const;

export const withHiding = (database: SqlDatabase, { hide = [], reveal = [] }: HidingSettings): SqlDatabase =>
  Object.assign(database, { hiding: { hide, reveal } });

function uncovered(names: unknown, by: unknown): string[] {
  const listOf = (value: unknown): string[] => [value ?? []].flat().map(String);
  return listOf(names).filter((name) => !listOf(by).some((pattern) => matchesGlobIgnoringCase(pattern, name)));
}

export function* loosenedHiding(before: PlainObject, after: PlainObject): Generator<[string, string]> {
  for (const name of uncovered(before.hide, after.hide)) yield ['hide', `no longer hides "${name}"`];
  for (const name of uncovered(after.reveal, before.reveal)) yield ['reveal', `now reveals "${name}"`];
}
