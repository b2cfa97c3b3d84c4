import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import { parse as parseForm } from 'node:querystring';
import type { Allowance } from '../../base/byte-budget.ts';
import { namesCredential } from '../../base/credentials.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Limits } from '../../base/limits.ts';
import type { PlainObject } from '../../base/plain-object.ts';
import { decodeBody, parseJsonBody } from '../http/json-body.ts';

const JSON_TYPE = /^application\/([\w.-]+\+)?json\s*(;|$)/i;
const FORM_TYPE = /^application\/x-www-form-urlencoded\s*(;|$)/i;

/** A field that comes several times is a list. */
const fieldsOf = (text: string): PlainObject => ({ ...parseForm(text, '&', '=', { maxKeys: 0 }) });

/** What `event` holds for a webhook. It is recorded, so it has no header that could be used to send another delivery. */
export function deliveryEvent(
  { headers, url = '' }: IncomingMessage,
  bytes: Buffer,
  signatureHeader: string | undefined,
  limits: Limits,
  allowance: Allowance,
): PlainObject {
  const isHarmless = ([name]: [string, unknown]): boolean => name !== signatureHeader && !namesCredential(name);
  const harmless = (values: object): PlainObject => Object.fromEntries(Object.entries(values).filter(isHarmless));
  return {
    type: 'webhook',
    time: new Date().toISOString(),
    headers: harmless(headers),
    query: harmless(fieldsOf(url.replace(/^[^?]*\??/, ''))),
    body: bodyOf(headers, decodeBody(bytes), limits, allowance),
  };
}

function bodyOf(headers: IncomingHttpHeaders, text: string, limits: Limits, allowance: Allowance): unknown {
  const type = headers['content-type'] ?? '';
  if (text === '') return {};
  if (JSON_TYPE.test(type)) return parseJsonBody(text, limits, allowance).value;
  if (FORM_TYPE.test(type)) return fieldsOf(text);
  const remedy = 'Send it as application/json or application/x-www-form-urlencoded.';
  throw new PatchbayError('invalid_request', `A webhook takes JSON or a form. ${remedy}`, { status: 415 });
}
