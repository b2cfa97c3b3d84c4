import type { FastifyError } from 'fastify';
import type { z } from 'zod';
import { type ErrorData, PatchbayError, toPatchbayError } from '../../base/errors.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { tooLarge } from '../http/json-body.ts';

/** A request's query or body as its schema reads it. A refusal names each field at fault. */
export function parsePart(part: 'query' | 'body', schema: z.ZodType | undefined, value: unknown): unknown {
  const parsed = schema?.safeParse(value);
  if (!parsed?.error) return parsed?.data;
  const faults = parsed.error.issues
    .slice(0, 10)
    .map(({ path, message }) => `${[part, ...path].join('.')}: ${message.replace(/\.$/, '')}.`);
  throw new PatchbayError('invalid_request', faults.join(' '));
}

function fromFastify(runtime: Runtime, error: unknown): PatchbayError {
  const { statusCode = 500, message } = Object(error) as FastifyError;
  if (error instanceof PatchbayError || statusCode >= 500) return toPatchbayError(error);
  if (statusCode === 413) return tooLarge(runtime.limits);
  const remedy = statusCode === 415 ? ' Send application/json, or application/yaml for a server file.' : '';
  return new PatchbayError(statusCode === 404 ? 'not_found' : 'invalid_request', `${message}.${remedy}`, {
    status: statusCode,
  });
}

/** Whatever was thrown, in the API's one shape and with secrets masked. A fault of our own is logged too. */
export function describeError(runtime: Runtime, thrown: unknown): { error: PatchbayError; json: string } {
  const error = fromFastify(runtime, thrown);
  if (error.code === 'internal')
    runtime.log.error(`The API failed: ${thrown instanceof Error ? thrown.stack : error.message}`);
  const body: { error: ErrorData } = { error: error.toJSON() };
  return { error, json: runtime.secrets.maskJson(JSON.stringify(body)) };
}
