import { randomUUID } from 'node:crypto';
import { PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject, writeJson } from '../../../base/exact-json.ts';
import type { HeaderMap } from './http-client.ts';
import { asText, formPairs, hasParts, type Style, type Styles, styledFields, styleOf } from './parameter-styles.ts';
import { utf8Of } from './utf8.ts';

/** A step's evaluated body settings, of which at most one is present. */
export interface BodyValues {
  json?: unknown;
  form?: PlainObject;
  multipart?: PlainObject;
  body?: unknown;
}

type FileValue = PlainObject & ({ base64: string } | { text: string });

interface Part {
  name: string;
  content: string | Buffer;
  filename?: string;
  mediaType?: string;
}

const BYTES = 'application/octet-stream';
export const FILE_KEYS = new Set(['base64', 'text', 'filename', 'mediaType']);

/** Gives the body, and sets its `content-type` unless the step has. */
export function encodeBody(
  { json, form, multipart, body }: BodyValues,
  styles: { form?: Styles; multipart?: Styles } | undefined,
  headers: HeaderMap,
): string | Buffer | undefined {
  if (json !== undefined) {
    headers['content-type'] ??= 'application/json';
    return writeJson(json);
  }
  if (form) {
    headers['content-type'] ??= 'application/x-www-form-urlencoded';
    return formPairs(form, styles?.form).join('&');
  }
  if (multipart) {
    const boundary = `patchbay-${randomUUID()}`;
    const type = /^multipart\/[\w-]+/.exec(headers['content-type'] ?? '')?.[0] ?? 'multipart/form-data';
    headers['content-type'] = `${type}; boundary=${boundary}`;
    const parts = Object.entries(multipart).flatMap(([name, value]) =>
      partsOf(name, value, styleOf(styles?.multipart, name)),
    );
    return Buffer.concat([...parts.flatMap((part) => encodePart(part, boundary)), Buffer.from(`--${boundary}--\r\n`)]);
  }
  if (body === undefined || body === null) return undefined;
  if (isFile(body)) {
    const { content, mediaType } = filePart('body', body, {});
    headers['content-type'] ??= mediaType ?? BYTES;
    return bytesOf(content);
  }
  if (hasParts(body)) {
    const message = '"body" is neither text nor { base64 }. To send an object or a list, use "json" or "form".';
    throw new PatchbayError('invalid_arguments', message);
  }
  headers['content-type'] ??= 'text/plain; charset=utf-8';
  return utf8Of(String(body));
}

export function isFile(value: unknown): value is FileValue {
  if (!isPlainObject(value) || !Object.keys(value).every((key) => FILE_KEYS.has(key))) return false;
  return typeof value.base64 === 'string' || typeof value.text === 'string';
}

function partsOf(name: string, value: unknown, style: Style): Part[] {
  if (value === undefined || value === null) return [];
  const json = (item: unknown): Part => ({
    name,
    content: writeJson(item),
    mediaType: style.contentType ?? 'application/json',
  });
  if (style.style === 'json') return [json(value)];
  if (style.style !== 'file' && (style.style || style.explode !== undefined)) {
    return styledFields(name, value, style, (text) => text).map(([key, content]) => ({ name: key, content }));
  }
  return [value].flat().map((item: unknown): Part => {
    if (isFile(item) && (style.style === 'file' || 'base64' in item || 'filename' in item))
      return filePart(name, item, style);
    if (style.style !== 'file')
      return item === null || hasParts(item)
        ? json(item)
        : { name, content: String(item), mediaType: style.contentType };
    if (!isPlainObject(item)) return filePart(name, { text: asText(item) }, style);
    // Some fields take either a file or a reference to one.
    if (!Object.keys(item).some((key) => FILE_KEYS.has(key)))
      return { name, content: writeJson(item), mediaType: 'application/json' };
    throw new PatchbayError('invalid_arguments', `The file "${name}" has no content. Give it "text" or "base64".`);
  });
}

function filePart(name: string, file: PlainObject, style: Style): Part {
  if (file.base64 && file.text)
    throw new PatchbayError('invalid_arguments', `The file "${name}" has both "text" and "base64". Give one.`);
  const mediaType = asText(file.mediaType ?? style.contentType ?? BYTES);
  const content = file.base64 ? fromBase64(String(file.base64), name) : String(file.text ?? '');
  return { name, content, filename: asText(file.filename ?? name), mediaType: oneLine(mediaType, name) };
}

/** Buffer.from skips what it cannot read, which would upload a damaged file. */
function fromBase64(text: string, name: string): Buffer {
  const isWhole = !/[^\w+/\s=-]|=\s*[^=\s]/.test(text) && text.replace(/[\s=]+/g, '').length % 4 !== 1;
  if (isWhole) return Buffer.from(text, 'base64');
  throw new PatchbayError('invalid_arguments', `"base64" of "${name}" is not base64. For plain text, use "text".`);
}

function oneLine(mediaType: string, name: string): string {
  if (/^[ -~]+$/.test(mediaType)) return mediaType;
  throw new PatchbayError('invalid_arguments', `The media type of "${name}" is not one. Write it like image/png.`);
}

function encodePart({ name, content, filename, mediaType }: Part, boundary: string): Buffer[] {
  const quoted = (text: string): string => `"${text.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
  const file = filename === undefined ? '' : `; filename=${quoted(filename)}`;
  const type = mediaType ? `Content-Type: ${mediaType}\r\n` : '';
  const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}${file}\r\n${type}\r\n`;
  return [utf8Of(head), bytesOf(content), Buffer.from('\r\n')];
}

const bytesOf = (content: Part['content']): Buffer => (typeof content === 'string' ? utf8Of(content) : content);
