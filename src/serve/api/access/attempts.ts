import type { FastifyRequest } from 'fastify';
import { plainEmail } from '../../../access/email-address.ts';
import type { Identity } from '../../../access/identity.ts';
import { PatchbayError } from '../../../base/errors.ts';
import type { Runtime } from '../../../runtime/runtime.ts';
import type { Quota } from '../../../store/rate-counters.ts';

const periodMs = 15 * 60_000;
const AT_ONE_ACCOUNT_FROM_ONE_ADDRESS: Quota = { count: 5, periodMs };
const FROM_ONE_ADDRESS: Quota = { count: 50, periodMs };
/** Higher, so that a stranger at one address cannot lock the owner out. */
const AT_ONE_ACCOUNT: Quota = { count: 50, periodMs };

/** A client can write X-Forwarded-For itself, so only the entries that our own proxies added count. */
export function clientAddress({ settings }: Runtime, { headers, socket }: FastifyRequest): string {
  const forwarded = String(headers['x-forwarded-for'] ?? '')
    .split(',')
    .filter(Boolean);
  const hops = [...forwarded, socket.remoteAddress ?? ''];
  return (hops.at(-1 - settings.trustedProxies) ?? hops[0] ?? '').trim().slice(0, 64);
}

export async function countAttempt(runtime: Runtime, key: string, quota: Quota, what: string): Promise<void> {
  const retryAfterMs = await (await runtime.access.counters()).take(key, quota);
  if (retryAfterMs === undefined) return;
  const message = `There have been too many ${what}. Try again in ${Math.ceil(retryAfterMs / 60_000)} min.`;
  throw new PatchbayError('rate_limited', message, { retryAfterMs });
}

/** Each try is counted before it is judged, so that guesses sent all at once gain nothing. A right one is given back. */
export async function checkPassword(
  runtime: Runtime,
  request: FastifyRequest,
  email: string,
  password: string,
): Promise<Identity | undefined> {
  const [from, at] = [`from ${clientAddress(runtime, request)}`, `at ${plainEmail(email)}`];
  const quotas = Object.entries({
    // First, so that an address which has had its tries can make no more counters.
    [from]: FROM_ONE_ADDRESS,
    [`${from} ${at}`]: AT_ONE_ACCOUNT_FROM_ONE_ADDRESS,
    [at]: AT_ONE_ACCOUNT,
  });
  for (const [key, quota] of quotas) await countAttempt(runtime, key, quota, 'failed sign-ins');
  const identity = await runtime.access.accounts.withPassword(email, password);
  if (identity) for (const [key, quota] of quotas) await (await runtime.access.counters()).giveBack(key, quota);
  return identity;
}
