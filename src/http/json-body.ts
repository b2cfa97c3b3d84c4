import type { IncomingMessage } from 'node:http';
import { messageOf, PatchbayError } from '../base/errors.ts';
import { parseJson, writeJson } from '../base/exact-json.ts';
import { HEAVY_BYTES, heavyTurn } from '../base/heavy-turn.ts';
import { nestsDeeperThan } from '../base/json-depth.ts';
import { type Limits, raiseLimit } from '../base/limits.ts';
import { formatBytes } from '../base/quantities.ts';

export interface JsonBody {
  value: unknown;
  text: string;
}

const JSON_TYPE = /^application\/json\s*(;|$)/i;
const utf8 = new TextDecoder();

/** Marks a body that is not JSON at all, which JSON-RPC has a code for. */
export const NOT_JSON = { notJson: true };

export function parseJsonBody(text: string, limits: Limits): JsonBody {
  if (nestsDeeperThan(text, limits.jsonDepth)) {
    const cause = `The JSON is nested more than ${limits.jsonDepth} levels deep.`;
    throw new PatchbayError('limit_exceeded', `${cause} ${raiseLimit('jsonDepth')}`, { status: 400 });
  }
  try {
    return { value: parseJson(text), text };
  } catch (error) {
    throw new PatchbayError('invalid_request', `This is not valid JSON: ${messageOf(error)}.`, { details: NOT_JSON });
  }
}

export async function readJsonBody(request: IncomingMessage, limits: Limits): Promise<JsonBody> {
  const type = request.headers['content-type'] ?? '';
  if (type !== 'application/json' && !JSON_TYPE.test(type))
    throw new PatchbayError('invalid_request', 'Send the body with "Content-Type: application/json".', { status: 415 });
  const length = Number(request.headers['content-length']);
  if (length > limits.requestBody) throw tooLarge(limits);
  // An app that Patchbay is mounted in may have read the body already.
  if (request.readableEnded) return parseJsonBody(writeJson((request as { body?: unknown }).body), limits);
  // A body that came with its headers is in the stream after this, and taking it spares the stream's events.
  await undefined;
  const bytes: Buffer = (request.readableLength === length && request.read()) || (await gather(request, limits));
  if (bytes.length >= HEAVY_BYTES) await heavyTurn();
  return parseJsonBody(utf8.decode(bytes), limits);
}

function gather(request: IncomingMessage, limits: Limits): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= limits.requestBody) chunks.push(chunk);
      else if (chunks.splice(0).length > 0 || size === chunk.length) reject(tooLarge(limits));
    });
    request.on('error', () =>
      reject(new PatchbayError('cancelled', 'The client left before it had sent its request.')),
    );
    request.on('end', () => resolve(Buffer.concat(chunks.splice(0))));
  });
}

export function tooLarge({ requestBody }: Limits): PatchbayError {
  return new PatchbayError(
    'limit_exceeded',
    `The request is larger than ${formatBytes(requestBody)}. ${raiseLimit('requestBody')}`,
  );
}
