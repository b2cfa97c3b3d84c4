import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { parse as parseForm } from 'node:querystring';
import type { Allowance } from '../../base/byte-budget.ts';
import { namesCredential } from '../../base/credentials.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import type { Limits } from '../../base/limits.ts';
import { decodeBody, parseJsonBody } from '../http/json-body.ts';

const JSON_TYPE = /^application\/([\w.-]+\+)?json\s*(;|$)/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded\s*(;|$)/i;
const MULTIPART_TYPE = /^multipart\/form-data\s*;/i;

/** A field that comes several times is a list. */
const fieldsOf = (text: string): PlainObject => ({ ...parseForm(text, '&', '=', { maxKeys: 0 }) });

/** What `event` holds for a webhook. It is recorded, so it has no header that could be used to send another delivery. */
export async function deliveryEvent(
  { headers, url = '' }: IncomingMessage,
  bytes: Buffer,
  signatureHeader: string | undefined,
  limits: Limits,
  allowance: Allowance,
): Promise<PlainObject> {
  const isHarmless = ([name]: [string, unknown]): boolean => name !== signatureHeader && !namesCredential(name);
  const harmless = (values: object): PlainObject => Object.fromEntries(Object.entries(values).filter(isHarmless));
  return {
    type: 'webhook',
    time: new Date().toISOString(),
    headers: harmless(headers),
    query: harmless(fieldsOf(url.replace(/^[^?]*\??/, ''))),
    body: await bodyOf(headers, bytes, limits, allowance),
  };
}

function bodyOf(headers: IncomingHttpHeaders, bytes: Buffer, limits: Limits, allowance: Allowance): unknown {
  const type = headers['content-type'] ?? '';
  if (bytes.length === 0) return {};
  if (JSON_TYPE.test(type)) return parseJsonBody(decodeBody(bytes), limits, allowance).value;
  if (FORM_TYPE.test(type)) return fieldsOf(decodeBody(bytes));
  if (MULTIPART_TYPE.test(type)) return partsOf(bytes, type);
  const remedy = 'Send it as application/json, application/x-www-form-urlencoded or multipart/form-data.';
  throw new PatchbayError('invalid_request', `A webhook takes JSON or a form. ${remedy}`, { status: 415 });
}

/** A file has the shape that the `http` and `email` steps take. */
async function partsOf(bytes: Buffer, type: string): Promise<PlainObject> {
  const form = await new Response(bytes, { headers: { 'content-type': type } }).formData().catch(() => {
    throw new PatchbayError('invalid_request', 'The body is not valid multipart/form-data. Check its boundary.');
  });
  const fields = new Map<string, unknown[]>();
  for (const [name, part] of form) {
    const values = fields.get(name) ?? [];
    fields.set(name, values);
    if (typeof part === 'string') values.push(part);
    else
      values.push({
        filename: part.name,
        mediaType: part.type,
        base64: Buffer.from(await part.arrayBuffer()).toString('base64'),
      });
  }
  return Object.fromEntries([...fields].map(([name, values]) => [name, values.length > 1 ? values : values[0]]));
}
