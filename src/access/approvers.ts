import type { AllowRule } from '../workflow/definition/rule-schema.ts';
import { plainEmail } from './email-address.ts';
import type { Identity } from './identity.ts';
import { matchesRule } from './rights.ts';

const either = new Intl.ListFormat('en-GB', { type: 'disjunction' });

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
  const { id, email } = person.caller;
  const isAsker = [asker.caller, asker.actor].some(
    (own) => own && (own.id === id || (own.email && email && plainEmail(own.email) === plainEmail(email))),
  );
  const approvers = describeApprovers(rule);
  if (isAsker) return `You cannot answer for your own call. It needs a second person: ${approvers}.`;
  // On the command line anyone can claim any address.
  const isProven = person.role && id !== 'local' && !id.startsWith('local:');
  return isProven && matchesRule(rule, person.caller) ? undefined : `Only ${approvers} can answer this question.`;
}
