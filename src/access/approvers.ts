import type { AllowRule } from '../workflow/definition/rule-schema.ts';
import { plainEmail } from './email-address.ts';
import { type Identity, isLocal, type Person } from './identity.ts';
import { matchesRule } from './rights.ts';

const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });

const ISSUED_BY_ASKER =
  'Your key or password came from the person who made this call, so it does not show a second person. Get a new one from another admin, or on the command line.';

/** Ends the sentence "It needs the approval of". */
export function describeApprovers({ users = [], groups = [], keys = [], scopes = [] }: AllowRule): string {
  return either.format([
    ...users,
    ...groups.map((group) => `someone in the group "${group}"`),
    ...keys.map((key) => `the holder of the key "${key}"`),
    ...scopes.map((scope) => `someone with the scope "${scope}"`),
  ]);
}

/** Why this person cannot answer for the approvers of a run that `asker` began, or `undefined` if they can. */
export function approvalRefusal(rule: AllowRule, person: Identity, asker: Identity): string | undefined {
  const isAsker = ({ id, email }: Person): boolean =>
    [asker.caller, asker.actor].some(
      (own) => own && (own.id === id || (own.email && email && plainEmail(own.email) === plainEmail(email))),
    );
  const approvers = describeApprovers(rule);
  if (isAsker(person.caller)) return `You cannot answer for your own call. It needs a second person: ${approvers}.`;
  if (!person.role || isLocal(person.caller) || !matchesRule(rule, person.caller))
    return `Only ${approvers} can answer this question.`;
  return person.issuers?.some(isAsker) ? ISSUED_BY_ASKER : undefined;
}
