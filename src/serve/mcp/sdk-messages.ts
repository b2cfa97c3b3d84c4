import { randomUUID } from 'node:crypto';
import type { JSONRPCMessage } from '@modelcontextprotocol/server';
import { PatchbayError } from '../../base/errors.ts';
import { ExactNumber, isPlainObject, type PlainObject, writeJson } from '../../base/exact-json.ts';
import { RPC } from './protocol.ts';

// Every transport passes messages to the SDK and back through here.

const LONGEST_BATCH = 100;
/** The SDK makes an object and a message for each fault that it finds, which for millions would fill the heap. */
const MOST_VALUES = 20_000;

/** The SDK refuses a number past 2^53 as an id or a token, so it gets a string that no client can know. */
const STAND_IN = `${randomUUID()}:`;
const STAND_INS = new RegExp(`"${STAND_IN}([^"]+)"`, 'g');

const isLongInteger = (value: unknown): boolean =>
  value instanceof ExactNumber ? /^-?\d+$/.test(value.digits) : Number.isInteger(value) && !Number.isSafeInteger(value);

const withStandIn = (object: PlainObject, key: string): PlainObject =>
  isLongInteger(object[key]) ? { ...object, [key]: STAND_IN + object[key] } : object;

/** The messages of a body, whether or not it is a batch. */
export function messagesOf(body: unknown): unknown[] {
  if (!Array.isArray(body)) return [body];
  if (body.length > 0 && body.length <= LONGEST_BATCH) return body;
  throw new PatchbayError('invalid_request', `A batch holds from 1 to ${LONGEST_BATCH} messages.`);
}

/** A tool's arguments are left out, since the SDK would only copy them. They are read from the request as it came. */
export function forSdk(received: unknown): unknown {
  let message = received;
  if (isPlainObject(received)) {
    message = withStandIn(received, 'id');
    if (isPlainObject(received.params)) {
      const params = { ...withStandIn(received.params, 'requestId') };
      if (isPlainObject(params._meta)) params._meta = withStandIn(params._meta, 'progressToken');
      if (received.method === 'tools/call' && isPlainObject(params.arguments)) params.arguments = {};
      message = { ...(message as PlainObject), params };
    }
  }
  if (roomLeft(message, MOST_VALUES) >= 0) return message;
  const cause = `A message holds at most ${MOST_VALUES} values besides a tool's arguments.`;
  throw new PatchbayError('limit_exceeded', `${cause} Send less.`);
}

function roomLeft(value: unknown, room: number): number {
  let left = room - 1;
  for (const inner of Array.isArray(value) ? value : isPlainObject(value) ? Object.values(value) : []) {
    if (left < 0) break;
    left = roomLeft(inner, left);
  }
  return left;
}

export const withoutStandIns = (json: string): string => json.replace(STAND_INS, '$1');

/** The JSON that a client gets for a message of the SDK's. */
export function forClient(message: JSONRPCMessage, era: 'legacy' | 'modern'): string {
  const error = 'error' in message ? message.error : undefined;
  // The SDK gives a missing resource the code of 2026-07-28 on every revision, and marks it by its `uri`.
  const recoded = era === 'legacy' && error?.code === RPC.invalidParams && isPlainObject(error.data) && error.data.uri;
  return withoutStandIns(
    writeJson(recoded ? { ...message, error: { ...error, code: RPC.legacyResourceNotFound } } : message),
  );
}
