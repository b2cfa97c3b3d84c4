import { isPlainObject, type PlainObject } from '../base/exact-json.ts';
import { plainEmail } from './email-address.ts';

/** A claim by its whole name, which may be a URL, or else by a path such as `realm_access.roles`. */
const claimAt = (claims: PlainObject, name: string): unknown =>
  claims[name] ?? name.split('.').reduce<unknown>((at, key) => (isPlainObject(at) ? at[key] : undefined), claims);

export const textsIn = (value: unknown): string[] => [value].flat().filter((item) => typeof item === 'string');

/** Who a provider says someone is. An address that it marks unverified is anyone's to type, so it is left out. */
export function personIn(
  claims: PlainObject,
  { emailClaim, groupsClaim }: { emailClaim: string; groupsClaim: string },
): { name?: string; email?: string; groups: string[] } {
  const [email] = String(claims.email_verified) === 'false' ? [] : textsIn(claimAt(claims, emailClaim));
  const [name] = textsIn([claims.name, claims.preferred_username, email]);
  return {
    ...(name && { name }),
    ...(email && { email: plainEmail(email) }),
    groups: textsIn(claimAt(claims, groupsClaim)),
  };
}
