import { PatchbayError } from '../../../base/errors.ts';

const LONE_SURROGATE = /\p{Surrogate}/u;

/** Buffer.from would send U+FFFD in place of half a character. Only JSON can carry one, as an escape. */
export function utf8Of(text: string): Buffer {
  if (!LONE_SURROGATE.test(text)) return Buffer.from(text);
  const message = 'A value holds half of a character (a lone surrogate), which UTF-8 cannot carry. Remove it.';
  throw new PatchbayError('invalid_arguments', message);
}
