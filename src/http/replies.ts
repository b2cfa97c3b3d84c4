import type { ServerResponse } from 'node:http';
import type { PatchbayError } from '../base/errors.ts';

export function sendJsonText(response: ServerResponse, status: number, json: string): void {
  response.writeHead(status, ['Content-Type', 'application/json', 'Content-Length', String(Buffer.byteLength(json))]);
  response.end(json);
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  sendJsonText(response, status, JSON.stringify(body));
}

/** Sends `body` with the error's status and the headers that go with it. */
export function sendError(
  response: ServerResponse,
  error: PatchbayError,
  body: unknown = { error: error.message, code: error.code },
): void {
  if (response.headersSent) {
    response.end();
    return;
  }
  if (error.status === 401 && !response.hasHeader('WWW-Authenticate')) response.setHeader('WWW-Authenticate', 'Bearer');
  if (error.retryAfterMs !== undefined)
    response.setHeader('Retry-After', Math.max(1, Math.ceil(error.retryAfterMs / 1000)));
  sendJson(response, error.status, body);
}
