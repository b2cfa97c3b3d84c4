import { type IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';

interface Remembered {
  raw: string[];
  headers: IncomingHttpHeaders;
}

const remembered = new WeakMap<Socket, Remembered>();

/**
 * A client sends the same headers with each call. This request copies the object that Node.js made of them before on
 * its connection, which is quicker than making one, and keeps the strings that the caches of keys and sessions have hashed.
 */
export class RequestWithRepeatedHeaders extends IncomingMessage {
  #headers: IncomingHttpHeaders | undefined;

  // @ts-expect-error Node.js defines it with accessors, though its types say that it is a field.
  override get headers(): IncomingHttpHeaders {
    this.#headers ??= copyOfEarlier(this) ?? madeByNode(this);
    return this.#headers;
  }

  override set headers(headers: IncomingHttpHeaders) {
    this.#headers = headers;
  }
}

/** `undefined` unless the names are the same, in the same order. */
function copyOfEarlier({ socket, rawHeaders: raw }: IncomingMessage): IncomingHttpHeaders | undefined {
  const earlier = remembered.get(socket);
  if (earlier?.raw.length !== raw.length) return undefined;
  const headers = { ...earlier.headers };
  for (let at = 0; at < raw.length; at += 2) {
    const name = raw[at] as string;
    if (name !== earlier.raw[at]) return undefined;
    if (raw[at + 1] !== earlier.raw[at + 1]) headers[name.toLowerCase()] = raw[at + 1];
  }
  return headers;
}

function madeByNode(request: IncomingMessage): IncomingHttpHeaders {
  const { socket, rawHeaders: raw } = request;
  const headers = Reflect.get(IncomingMessage.prototype, 'headers', request);
  // Node.js has rules for a name that comes twice, and for this one, and they are left to it.
  const plain = Object.keys(headers).length * 2 === raw.length && !headers['set-cookie'];
  if (plain) remembered.set(socket, { raw, headers: { ...headers } });
  return headers;
}
