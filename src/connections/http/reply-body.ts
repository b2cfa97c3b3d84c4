import { isUtf8 } from 'node:buffer';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { parseExactJson } from '../../base/exact-json.ts';
import { nestsDeeperThan } from '../../base/json-depth.ts';
import { raiseLimit } from '../../base/limits.ts';
import type { HttpReply } from './http-client.ts';

export type BodyKind = 'json' | 'text' | 'binary';

const JSON_TYPE = /^[^;]*[/+]json\s*(;|$)/i;
const TEXT_TYPE = /^text\/|^[^;]*[/+-](xml|yaml|ndjson|jsonl|json-seq|javascript|graphql|sql|toml|urlencoded)\s*(;|$)/i;
const BINARY_TYPE = /^(image|audio|video|font)\/|^application\/(octet-stream|pdf|zip)/i;
const CHARSET = /;\s*charset\s*=\s*["']?([^\s;"']+)/i;
const CHARSET_IN_MARKUP = /<(?:\?xml[^>]+encoding|meta[^>]+charset)\s*=\s*["']?([\w-]+)/i;

export function headerOf({ headers }: Pick<HttpReply, 'headers'>, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.at(-1) : value;
}

/** JSON as values, text as text, and anything else as `{ base64, mediaType }`. `as` overrules the declared type. */
export function readBody(reply: HttpReply, as: BodyKind | undefined, label: string, jsonDepth = Infinity): unknown {
  const { bytes } = reply;
  const type = headerOf(reply, 'content-type') ?? '';
  const kind = as ?? kindOf(type, bytes);
  if (bytes.length === 0) return kind === 'text' && type ? '' : null;
  if (kind === 'binary') {
    return { base64: bytes.toString('base64'), mediaType: type.split(';')[0]?.trim() || 'application/octet-stream' };
  }
  const text = decode(bytes, type, label);
  const mayBeJson = !as && !type && /^\s*[[{]/.test(text);
  if (kind === 'text' && !mayBeJson) return text;
  if (nestsDeeperThan(text, jsonDepth)) {
    const fault = `The reply to ${label} is nested more than ${jsonDepth} levels deep.`;
    throw new PatchbayError('limit_exceeded', `${fault} ${raiseLimit('jsonDepth')}`);
  }
  try {
    return parseExactJson(text);
  } catch (cause) {
    if (mayBeJson) return text;
    const fault = `${label} answered ${reply.status} with malformed JSON (${messageOf(cause)}).`;
    throw new PatchbayError('upstream_error', `${fault} To get it as it is, add "reply: text" to the step.`, { cause });
  }
}

function kindOf(type: string, bytes: Buffer): BodyKind {
  if (JSON_TYPE.test(type)) return 'json';
  if (TEXT_TYPE.test(type)) return 'text';
  if (BINARY_TYPE.test(type)) return 'binary';
  return isUtf8(bytes) && !bytes.includes(0) ? 'text' : 'binary';
}

const utf8 = new TextDecoder();

function decode(bytes: Buffer, type: string, label: string): string {
  const declared =
    CHARSET.exec(type) ?? (/html|xml/i.test(type) ? CHARSET_IN_MARKUP.exec(bytes.toString('latin1', 0, 1024)) : null);
  const charset = declared?.[1]?.toLowerCase() ?? 'utf-8';
  if (charset === 'utf-8') return utf8.decode(bytes);
  try {
    // Outside stream mode, some Node.js releases read windows-1252 as ISO-8859-1 and lose € and the curly quotes.
    const decoder = new TextDecoder(charset === 'utf-16' && bytes[0] === 0xfe ? 'utf-16be' : charset);
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (cause) {
    const fault = `The reply to ${label} is in an unknown charset, "${charset}".`;
    throw new PatchbayError('upstream_error', `${fault} To get its bytes, add "reply: binary" to the step.`, { cause });
  }
}
