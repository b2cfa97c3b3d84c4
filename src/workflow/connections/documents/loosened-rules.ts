import { relative } from 'node:path';
import { isPlainObject, type PlainObject } from '../../../base/exact-json.ts';
import { leadsOutside } from '../../../base/leads-outside.ts';
import { accessRuleFields } from '../../definition/rule-schema.ts';
import type { RuleComparison } from '../connection.ts';
import { comparable, matchesAny } from './scope.ts';

/** Each old rule must still follow from a new one that covers all of its files. */
export function* loosenedRules(
  before: PlainObject,
  after: PlainObject,
  admitsAllOf: RuleComparison,
): Generator<[string, string]> {
  const rulesIn = ({ allow }: PlainObject) => Object.entries(isPlainObject(allow) ? allow : {});
  const follows = (old: unknown, rule: unknown): boolean => {
    const [wide, narrow] = [old, rule].map((one) => accessRuleFields.allow.safeParse(one).data);
    return wide && narrow ? admitsAllOf(wide, narrow) : JSON.stringify(old) === JSON.stringify(rule);
  };
  for (const [path, old] of rulesIn(before)) {
    const covers = (pattern: string): boolean =>
      comparable(pattern) === comparable(path) || matchesAny([pattern])(path);
    if (!rulesIn(after).some(([pattern, rule]) => covers(pattern) && follows(old, rule)))
      yield ['allow', `shows "${path}" to callers whom its "allow" kept out`];
  }
  const [was, is] = [String(before.documents), String(after.documents)];
  if (leadsOutside(was, is)) yield ['documents', `serves files outside ${was}`];
  // The paths under `allow` start at the folder.
  else if (relative(was, is) && rulesIn(before).length > 0)
    yield ['documents', 'has another folder, so its "allow" names other files'];
}
