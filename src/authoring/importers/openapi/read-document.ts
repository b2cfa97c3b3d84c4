import { readFile, stat } from 'node:fs/promises';
import { unescape as percentDecode } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { Cancellation } from '../../../base/cancellation.ts';
import { messageOf, PatchbayError } from '../../../base/errors.ts';
import { isPlainObject, type PlainObject, parseJson, writeJson } from '../../../base/exact-json.ts';
import { formatBytes, formatDuration } from '../../../base/quantities.ts';
import { unexpectedStatus } from '../../../workflow/connections/http/failures.ts';
import { basicCredentials } from '../../../workflow/connections/http/headers.ts';
import type { HeaderMap, SendOptions } from '../../../workflow/connections/http/http-client.ts';
import { readBody } from '../../../workflow/connections/http/reply-body.ts';
import { Transport } from '../../../workflow/connections/http/transport.ts';
import { objectOf, textOf } from './loose.ts';
import { parseYaml } from './parse-yaml.ts';
import { UNREAD } from './references.ts';

const LARGEST_DOCUMENT = 64 * 2 ** 20;
const DOWNLOAD_TIMEOUT_MS = 60_000;
const OUTSIDE_REFERENCE = /\$ref["']?\s*:\s*["']?[^#\s"'{]/;

export type DocumentSource = { source: string } | { text: string };

export interface ReadDocument {
  root: PlainObject;
  /** Where it was downloaded from, which relative server addresses start at. */
  url: URL | undefined;
}

const refusal = (message: string): PatchbayError => new PatchbayError('invalid_request', message);

export async function readDocument(from: DocumentSource, notes: Set<string>): Promise<ReadDocument> {
  if ('text' in from) return { root: checked(parseText(from.text, 'The text'), 'The text'), url: undefined };
  const remote = /^https?:\/\//i.test(from.source);
  const url = remote ? URL.parse(from.source) : pathToFileURL(from.source);
  if (!url) throw refusal('The address of the document is not a valid URL.');
  const name = remote ? url.origin + url.pathname : from.source;
  const text = await (remote ? download(url, 'stay') : readLocal(from.source));
  const root = checked(parseText(text, name), name);
  return { root: OUTSIDE_REFERENCE.test(text) ? await bundle(root, url, notes) : root, url: remote ? url : undefined };
}

async function readLocal(path: string): Promise<string> {
  try {
    const file = await stat(path);
    if (!file.isFile()) throw new Error('it is not a file');
    if (file.size > LARGEST_DOCUMENT) throw new Error(`it is larger than ${formatBytes(LARGEST_DOCUMENT)}`);
    return await readFile(path, 'utf8');
  } catch (error) {
    const reason = (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw refusal(`${path} cannot be read: ${reason}.`);
  }
}

async function download(url: URL, privateAddresses: SendOptions['privateAddresses']): Promise<string> {
  const label = `GET ${url.origin}${url.pathname}`;
  const cancellation = new Cancellation();
  const late = `${label} took longer than ${formatDuration(DOWNLOAD_TIMEOUT_MS)}. Download the file, and import that.`;
  const timer = setTimeout(() => cancellation.cancel(new PatchbayError('timeout', late)), DOWNLOAD_TIMEOUT_MS);
  const headers: HeaderMap = {};
  if (url.username)
    headers.authorization = `Basic ${basicCredentials(percentDecode(url.username), percentDecode(url.password))}`;
  const isExpected = (status: number): boolean => status === 200;
  const transport = new Transport();
  try {
    const reply = await transport.send(
      { method: 'GET', origin: url.origin, target: url.pathname + url.search, headers, body: undefined },
      { cancellation, label, mostBytes: LARGEST_DOCUMENT, writes: false, privateAddresses, isExpected },
    );
    if (!isExpected(reply.status)) throw unexpectedStatus(reply, label);
    return String(readBody(reply, 'text', label) ?? '');
  } finally {
    clearTimeout(timer);
    await transport.close();
  }
}

function parseText(source: string, name: string): unknown {
  const text = source.replace(/^\uFEFF/, '');
  if (text.includes('\0')) throw refusal(`${name} is not UTF-8 text. Save it with the encoding UTF-8.`);
  if (/^\s*<(!doctype html|html)/i.test(text)) {
    throw refusal(`${name} is a web page. Give the JSON or YAML document behind it, often /openapi.json.`);
  }
  if (/^\s*(```|\/[/*])/.test(text))
    throw refusal(`${name} starts with a code fence or a comment that JSON does not allow. Remove it.`);
  try {
    return parseJson(text);
  } catch {
    try {
      return parseYaml(text);
    } catch (error) {
      throw refusal(`${name} is neither valid JSON nor valid YAML: ${messageOf(error).replace(/:?\n.*/s, '')}.`);
    }
  }
}

function checked(root: unknown, name: string): PlainObject {
  if (root === null) throw refusal(`${name} is empty.`);
  const { openapi, swagger, swaggerVersion, asyncapi, item, mcpServers } = objectOf(root);
  const version = textOf(openapi ?? swagger ?? swaggerVersion);
  if (isPlainObject(root) && /^[23](\.|$)/.test(version)) return root;
  const wanted = 'Give a Swagger 2.0 or OpenAPI 3 document.';
  if (version) throw refusal(`${name} is of version ${version}, which cannot be imported. ${wanted}`);
  if (asyncapi) throw refusal(`${name} is an AsyncAPI document. ${wanted}`);
  if (Array.isArray(item)) throw refusal(`${name} looks like a Postman collection. Export it as OpenAPI first.`);
  if (mcpServers) throw refusal(`${name} is an MCP client's config. Import it with "patchbay import mcp".`);
  throw refusal(`${name} is not an OpenAPI document: it has no "openapi" or "swagger" version at the top. ${wanted}`);
}

/** Draws in the files that the document refers to. One that cannot be read costs only the operations that need it. */
async function bundle(root: PlainObject, home: URL, notes: Set<string>): Promise<PlainObject> {
  const { $RefParser, JSONParserErrorGroup } = await import('@apidevtools/json-schema-ref-parser');
  const read = async (file: { url: string }): Promise<string> => {
    try {
      const url = new URL(file.url, home);
      return writeJson(parseText(await readReferenced(url, home), url.pathname));
    } catch (error) {
      notes.add(`A file that the document refers to was left out. ${messageOf(error)}`);
      return JSON.stringify({ [UNREAD]: messageOf(error) });
    }
  };
  const parser = new $RefParser();
  const resolve = { file: false, http: false, any: { order: 1, canRead: true, read } } as const;
  const json = { canParse: true, allowEmpty: true, parse: ({ data }: { data: unknown }) => parseJson(String(data)) };
  await parser
    .bundle(home.protocol === 'file:' ? fileURLToPath(home) : home.href, root, {
      resolve,
      parse: { json },
      continueOnError: true,
    })
    .catch((error: unknown) => {
      if (!(error instanceof JSONParserErrorGroup)) throw refusal(`A $ref cannot be followed: ${messageOf(error)}`);
    });
  return objectOf(parser.schema ?? root);
}

/** A document's author chooses these addresses, so they reach neither private hosts nor files of other kinds. */
function readReferenced(url: URL, home: URL): Promise<string> {
  if (/^https?:$/.test(url.protocol)) return download(url, url.origin === home.origin ? 'stay' : 'refuse');
  if (
    url.protocol === 'file:' &&
    url.host === home.host &&
    home.protocol === 'file:' &&
    /\.(json|ya?ml)$/i.test(url.pathname)
  ) {
    return readLocal(fileURLToPath(url));
  }
  throw refusal(`${url.href} is not read: only a local document may refer to local JSON or YAML files.`);
}
