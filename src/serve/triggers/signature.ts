import { createHmac, timingSafeEqual } from 'node:crypto';
import type { IncomingHttpHeaders } from 'node:http';
import { PatchbayError } from '../../base/errors.ts';
import type { HmacSettings } from '../../workflow/definition/trigger-schema.ts';

/** What Slack and Stripe both advise. */
const WINDOW_SECONDS = 300;
/** Not the padding of base64, which nothing follows. */
const FIELD_NAME = /^[\w-]+=(?=[^=])/;

const refusal = (message: string): PatchbayError => new PatchbayError('unauthorized', message);

/** Refuses what the headers alone condemn, so that such a body is not read. Gives the check for the body. */
export function signatureCheck(headers: IncomingHttpHeaders, hmac: HmacSettings): (body: Buffer) => void {
  const { secret, header, algorithm = 'sha256', timestamp, signs = '{timestamp}.{body}' } = hmac;
  // As in `sha256=…` or `t=…,v1=…,v1=…`. A sender that is changing its secret signs with both.
  const fields: string[] = String(headers[header.toLowerCase()] ?? '').match(/[^\s,;]+/g) ?? [];
  if (fields.length === 0) throw refusal(`The header ${header} is missing.`);
  const start = timestamp
    ? signs.replace('{timestamp}', signedAt(timestamp, fields, headers)).replace('{body}', '')
    : '';
  return (body) => {
    const expected = createHmac(algorithm, secret).update(start).update(body).digest();
    if (!fields.some((field) => isDigest(field.replace(FIELD_NAME, ''), expected)))
      throw refusal(`The signature in ${header} does not fit the body. Check the secret.`);
  };
}

function signedAt(name: string, fields: string[], headers: IncomingHttpHeaders): string {
  const field = fields.find((each) => each.startsWith(`${name}=`));
  const time = field?.slice(name.length + 1) ?? String(headers[name.toLowerCase()] ?? '');
  if (!/^\d+$/.test(time)) throw refusal(`The delivery has no time in ${name}. Send it in seconds since 1970.`);
  if (Math.abs(Date.now() / 1000 - Number(time)) > WINDOW_SECONDS)
    throw refusal(
      `The time in ${name} is over ${WINDOW_SECONDS / 60} minutes off. Sign it anew, or check both clocks.`,
    );
  return time;
}

/** Senders write it in hex or base64. */
function isDigest(text: string, expected: Buffer): boolean {
  const given = Buffer.from(text, text.length === expected.length * 2 ? 'hex' : 'base64');
  return given.length === expected.length && timingSafeEqual(given, expected);
}
