import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { PatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';

/** Text with as many bytes as characters is ASCII, which can be copied and need not be encoded. */
const encodingOf = (bytes: number, characters: number): BufferEncoding => (bytes === characters ? 'latin1' : 'utf8');

export function sendJsonText(response: ServerResponse, status: number, json: string): void {
  const bytes = Buffer.byteLength(json);
  response
    .writeHead(status, { 'Content-Type': 'application/json', 'Content-Length': bytes })
    .end(json, encodingOf(bytes, json.length));
}

/** Below this, one string is the quickest to send. */
const SENT_APART = 32_768;

/** For JSON in parts, which joining would copy twice more. */
export function sendJsonParts(response: ServerResponse, parts: readonly string[]): void {
  let [characters, bytes] = [0, 0];
  for (const part of parts) characters += part.length;
  if (characters < SENT_APART) {
    sendJsonText(response, 200, parts.join(''));
    return;
  }
  for (const part of parts) bytes += Buffer.byteLength(part);
  response.writeHead(200, { 'Content-Type': 'application/json', 'Content-Length': bytes }).cork();
  for (const part of parts) response.write(part, encodingOf(bytes, characters));
  response.end();
}

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  sendJsonText(response, status, writeJson(body));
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
  setErrorHeaders(response, error);
  sendJson(response, error.status, body);
}

export function setErrorHeaders(response: ServerResponse, error: PatchbayError): void {
  if (error.status === 401 && !response.hasHeader('WWW-Authenticate')) response.setHeader('WWW-Authenticate', 'Bearer');
  if (error.retryAfterMs !== undefined)
    response.setHeader('Retry-After', Math.max(1, Math.ceil(error.retryAfterMs / 1000)));
}

/** Calls the listener when the reply has ended or its client has left, also if that has happened already. */
export function onClosed(response: ServerResponse, listener: () => void): void {
  if (response.destroyed) queueMicrotask(listener);
  else response.on('close', listener);
}

const queues = new WeakMap<Socket, Set<ServerResponse>>();

/** Node.js tells only the first of a connection's responses that the client has left. This tells those behind it. */
export function closeWithConnection(response: ServerResponse): void {
  const { socket } = response.req;
  if (response.socket || !socket) return;
  const queue = queues.get(socket) ?? watchSocket(socket);
  queue.add(response);
  response.once('socket', () => queue.delete(response));
}

function watchSocket(socket: Socket): Set<ServerResponse> {
  const queue = new Set<ServerResponse>();
  queues.set(socket, queue);
  socket.once('close', () => {
    for (const response of queue) response.destroy().emit('close');
  });
  return queue;
}
