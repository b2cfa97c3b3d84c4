import { createHmac, timingSafeEqual } from 'node:crypto';
import type { HmacSettings } from '../../workflow/definition/trigger-schema.ts';

/** Senders write the digest in hex or base64, some after the algorithm's name, as in `sha256=…`. */
export function isSigned(body: Buffer, signature: string, { secret, algorithm = 'sha256' }: HmacSettings): boolean {
  const expected = createHmac(algorithm, secret).update(body).digest();
  const digest = signature.trim().replace(new RegExp(`^${algorithm}=`, 'i'), '');
  const given = Buffer.from(digest, digest.length === expected.length * 2 ? 'hex' : 'base64');
  return given.length === expected.length && timingSafeEqual(given, expected);
}
