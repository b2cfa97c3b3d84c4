import type { IncomingMessage } from 'node:http';
import type { Allowance } from '../../base/byte-budget.ts';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import { nestsDeeperThan, parseJson, writeJson } from '../../base/exact-json.ts';
import { HEAVY_BYTES, heavyTurn } from '../../base/heavy-turn.ts';
import { isCanonicalJson } from '../../base/json-scan.ts';
import { type Limits, raiseLimit } from '../../base/limits.ts';
import { formatBytes } from '../../base/quantities.ts';

export interface JsonBody {
  value: unknown;
  text: string;
  /** The text is short, and just what `writeJson` would give for the value. */
  isCanonical?: boolean;
}

const JSON_TYPE = /^application\/json\s*(;|$)/i;
/** A chunk is an object, so a body that comes a byte at a time costs far more than its length. */
const LEAST_CHUNK = 64;
/** A longer request may have a value that its record should share with a step's input. */
const SHORT_BODY = 1000;
const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Marks a body that is not JSON at all, which JSON-RPC has a code for. */
export const NOT_JSON = { notJson: true };

export function parseJsonBody(text: string, limits: Limits, allowance?: Allowance): JsonBody {
  if (nestsDeeperThan(text, limits.jsonDepth)) {
    const cause = `The JSON is nested more than ${limits.jsonDepth} levels deep.`;
    throw new PatchbayError('limit_exceeded', `${cause} ${raiseLimit('jsonDepth')}`, { status: 400 });
  }
  allowance?.takeParsed(text);
  try {
    return { value: parseJson(text), text };
  } catch (error) {
    throw new PatchbayError('invalid_request', `This is not valid JSON: ${messageOf(error)}.`, { details: NOT_JSON });
  }
}

export async function readJsonBody(request: IncomingMessage, limits: Limits, allowance: Allowance): Promise<JsonBody> {
  const type = request.headers['content-type'] ?? '';
  if (type !== 'application/json' && !JSON_TYPE.test(type))
    throw new PatchbayError('invalid_request', 'Send the body with "Content-Type: application/json".', { status: 415 });
  if (request.readableEnded) return parseJsonBody(await readText(request, limits, allowance), limits, allowance);
  const bytes = await readBytes(request, limits, allowance);
  const text = decodeBody(bytes);
  // One pass then settles its depth and its numbers, and the record need not write it out again.
  if (bytes.length >= SHORT_BODY || !isCanonicalJson(bytes, limits.jsonDepth))
    return parseJsonBody(text, limits, allowance);
  allowance.takeParsed(text);
  return { value: JSON.parse(text), text, isCanonical: true };
}

export async function readText(request: IncomingMessage, limits: Limits, allowance: Allowance): Promise<string> {
  // An app that Patchbay is mounted in may have read the body already.
  if (request.readableEnded) {
    refuseLongBody(request, limits);
    const text = writeJson((request as { body?: unknown }).body);
    allowance.take(text.length);
    return text;
  }
  return decodeBody(await readBytes(request, limits, allowance));
}

export async function readBytes(request: IncomingMessage, limits: Limits, allowance: Allowance): Promise<Buffer> {
  refuseLongBody(request, limits);
  if (request.readableEnded) {
    const remedy = "Mount Patchbay before the app's body parser.";
    throw new PatchbayError('internal', `The body was read before it reached Patchbay. ${remedy}`);
  }
  const bytes = await gather(request, limits, allowance);
  if (bytes.length >= HEAVY_BYTES) await heavyTurn();
  return bytes;
}

function refuseLongBody({ headers }: IncomingMessage, limits: Limits): void {
  if (Number(headers['content-length']) > limits.requestBody) throw tooLarge(limits);
}

export function decodeBody(bytes: Buffer): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw new PatchbayError('invalid_request', 'The body is not valid UTF-8. Send it in that encoding.', {
      details: NOT_JSON,
    });
  }
}

/** After a refusal the rest is read and dropped, since many clients look for a reply only once they have sent it all. */
function gather(request: IncomingMessage, limits: Limits, allowance: Allowance): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const giveUp = (error: unknown): void => {
      request.off('data', keep);
      chunks.length = 0;
      reject(error);
    };
    const keep = (chunk: Buffer): void => {
      try {
        size += chunk.length;
        if (size > limits.requestBody) throw tooLarge(limits);
        allowance.take(Math.max(chunk.length, LEAST_CHUNK));
        chunks.push(chunk);
      } catch (error) {
        giveUp(error);
      }
    };
    const left = (): void => giveUp(new PatchbayError('cancelled', 'The client left before it had sent its request.'));
    if (request.destroyed) left();
    else request.on('data', keep);
    request.on('error', left);
    request.on('end', () => resolve(chunks.length === 1 ? (chunks.pop() as Buffer) : Buffer.concat(chunks.splice(0))));
  });
}

export function tooLarge({ requestBody }: Limits): PatchbayError {
  return new PatchbayError(
    'limit_exceeded',
    `The request is larger than ${formatBytes(requestBody)}. ${raiseLimit('requestBody')}`,
  );
}
