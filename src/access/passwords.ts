import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { PatchbayError } from '../base/errors.ts';

/** One of the settings that OWASP gives for scrypt; it takes 32 MiB. Each hash keeps the cost that it was made with. */
export const PASSWORD_COST = { N: 2 ** 15, r: 8, p: 3 };
const SHORTEST = 10;
const LONGEST = 1000;

function derive(password: string, salt: string, cost: typeof PASSWORD_COST): Promise<Buffer> {
  return new Promise((resolve, reject) =>
    scrypt(password.normalize('NFKC'), salt, 32, { ...cost, maxmem: 2 ** 27 }, (error, key) =>
      error ? reject(error) : resolve(key),
    ),
  );
}

export async function hashPassword(password: string): Promise<string> {
  if (password.length < SHORTEST || password.length > LONGEST)
    throw new PatchbayError('invalid_request', `A password has ${SHORTEST} to ${LONGEST} characters.`);
  const salt = randomBytes(16).toString('base64url');
  return JSON.stringify({
    cost: PASSWORD_COST,
    salt,
    hash: (await derive(password, salt, PASSWORD_COST)).toString('base64url'),
  });
}

/** It takes as long without a stored hash, so that the time does not tell which accounts exist. */
export async function passwordMatches(password: string, stored: string | null | undefined): Promise<boolean> {
  const {
    cost = PASSWORD_COST,
    salt = '',
    hash,
  }: { cost?: typeof PASSWORD_COST; salt?: string; hash?: string } = JSON.parse(stored ?? '{}');
  const given = await derive(password, salt, cost);
  return hash !== undefined && timingSafeEqual(given, Buffer.from(hash, 'base64url'));
}
