import { PatchbayError } from '../base/errors.ts';

/** Only A to Z are lowered: some other letters lower to those, which would make two addresses one. */
export const plainEmail = (text: string): string => text.trim().replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/** In one spelling whatever the credential, so that a row filter gives a person the same rows by every way in. */
export function emailAddress(text: string): string {
  const email = plainEmail(text);
  if (email.length <= 254 && /^[^\s@\p{Cc}]+@[^\s@\p{Cc}]+$/u.test(email)) return email;
  throw new PatchbayError('invalid_request', `"${text.slice(0, 100)}" is not an email address.`);
}
