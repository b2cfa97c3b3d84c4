import { isAscii, isUtf8 } from 'node:buffer';
import type { Allowance } from '../../../base/byte-budget.ts';
import { messageOf, PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, nestsDeeperThan, parseJson } from '../../../base/exact-json.ts';
import { isCanonicalJson } from '../../../base/json-scan.ts';
import { JsonText, LONG_TEXT, toJsonText } from '../../../base/json-text.ts';
import { raiseLimit } from '../../../base/limits.ts';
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

/** Header bytes arrive as Latin-1, and servers write addresses in UTF-8. */
export function addressIn(reply: Pick<HttpReply, 'headers'>, name: string): string | undefined {
  const value = headerOf(reply, name);
  return value && Buffer.from(value, 'latin1').toString();
}

export interface ReadOptions {
  jsonDepth?: number;
  allowance?: Allowance;
  /** Gives a body that only claims to be JSON as the text that it is. */
  lenient?: boolean;
  /** Gives a long list or object as a `JsonText`. */
  keepsText?: boolean;
}

/** JSON as values, text as text, and anything else as `{ base64, mediaType }`. `as` overrules the declared type. */
export function readBody(
  reply: HttpReply,
  as: BodyKind | undefined,
  label: string,
  options: ReadOptions = {},
): unknown {
  const { jsonDepth = Infinity, allowance, lenient, keepsText } = options;
  const { bytes } = reply;
  const type = headerOf(reply, 'content-type') ?? '';
  const kind = as ?? kindOf(type, bytes);
  if (bytes.length === 0) return kind === 'text' && type ? '' : null;
  const text = kind === 'binary' ? undefined : decode(bytes, type, label, as === 'text');
  if (text === undefined) {
    if (kind === 'json' && !lenient) throw malformed(reply, label, new Error('it is not UTF-8'));
    // Base64 is a third longer than the bytes, which are counted already.
    allowance?.take(Math.ceil(bytes.length / 3));
    return { base64: bytes.toString('base64'), mediaType: type.split(';')[0]?.trim() || 'application/octet-stream' };
  }
  const mayBeJson = !as && !type && /^\s*[[{]/.test(text);
  if (kind === 'text' && !mayBeJson) return text;
  const isKept = keepsText && text.length >= LONG_TEXT;
  const canonical = isKept && canonicalJson(bytes, text, type, jsonDepth);
  if (canonical) return new JsonText(canonical, { longNumbers: false });
  if (nestsDeeperThan(text, jsonDepth)) {
    const fault = `The reply to ${label} is nested more than ${jsonDepth} levels deep.`;
    throw new PatchbayError('limit_exceeded', `${fault} ${raiseLimit('jsonDepth')}`);
  }
  allowance?.takeParsed(text);
  try {
    const value = parseJson(text);
    return isKept && (isPlainObject(value) || Array.isArray(value)) ? toJsonText(value) : value;
  } catch (cause) {
    if (mayBeJson || lenient) return text;
    throw malformed(reply, label, cause);
  }
}

/** The text without its final line break, if parsing it and writing it again would give just that. */
function canonicalJson(bytes: Buffer, text: string, type: string, jsonDepth: number): string | undefined {
  if ((CHARSET.exec(type)?.[1] ?? 'utf-8').toLowerCase() !== 'utf-8' || /html|xml/i.test(type)) return undefined;
  if (!text.endsWith('\n')) return isCanonicalJson(bytes, jsonDepth) ? text : undefined;
  return isCanonicalJson(bytes.subarray(0, -1), jsonDepth) ? text.slice(0, -1) : undefined;
}

function malformed({ status }: HttpReply, label: string, cause: unknown): PatchbayError {
  // The parser's own message quotes a few characters of the text, and a part of a secret would escape masking.
  const reason = messageOf(cause).replace(/, (\.{3})?".*/s, '');
  const fault = `${label} answered ${status} with malformed JSON (${reason}).`;
  return new PatchbayError('upstream_error', `${fault} To get it as it is, add "reply: text" to the step.`, { cause });
}

function kindOf(type: string, bytes: Buffer): BodyKind {
  if (JSON_TYPE.test(type)) return 'json';
  if (TEXT_TYPE.test(type)) return 'text';
  if (BINARY_TYPE.test(type)) return 'binary';
  return isUtf8(bytes) && !bytes.includes(0) ? 'text' : 'binary';
}

const utf8 = new TextDecoder();

/** `undefined` for bytes that should be UTF-8 and are not, unless the step asked for text at any cost. */
function decode(bytes: Buffer, type: string, label: string, lossy: boolean): string | undefined {
  const declared =
    CHARSET.exec(type) ?? (/html|xml/i.test(type) ? CHARSET_IN_MARKUP.exec(bytes.toString('latin1', 0, 1024)) : null);
  const charset = declared?.[1]?.toLowerCase() ?? 'utf-8';
  if (charset === 'utf-8' && isAscii(bytes)) return bytes.toString('latin1');
  if (charset === 'utf-8') return lossy || isUtf8(bytes) ? utf8.decode(bytes) : undefined;
  try {
    // Outside stream mode, some Node.js releases read windows-1252 as ISO-8859-1 and lose € and the curly quotes.
    const decoder = new TextDecoder(charset === 'utf-16' && bytes[0] === 0xfe ? 'utf-16be' : charset);
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch (cause) {
    const fault = `The reply to ${label} is in an unknown charset, "${charset}".`;
    throw new PatchbayError('upstream_error', `${fault} To get its bytes, add "reply: binary" to the step.`, { cause });
  }
}
