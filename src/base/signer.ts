import { createHmac, timingSafeEqual } from 'node:crypto';
import { parseJson, writeJson } from './exact-json.ts';

/** Makes tokens that any process with the same secret can trust, so that none has to remember them. */
export class Signer {
  readonly #secret: string;

  constructor(secret: string) {
    this.#secret = secret;
  }

  /** The payload is readable by whoever holds the token. A token is good only for the purpose that it was made for. */
  sign(purpose: string, payload: unknown): string {
    const body = Buffer.from(writeJson(payload)).toString('base64url');
    return `${body}.${this.#signature(purpose, body)}`;
  }

  verify<Payload>(purpose: string, token: string): Payload | undefined {
    const body = token.slice(0, Math.max(0, token.indexOf('.')));
    const given = Buffer.from(token.slice(body.length + 1));
    const expected = Buffer.from(this.#signature(purpose, body));
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) return undefined;
    return parseJson(Buffer.from(body, 'base64url').toString());
  }

  #signature(purpose: string, body: string): string {
    return createHmac('sha256', this.#secret).update(`${purpose}\n${body}`).digest().toString('base64url', 0, 18);
  }
}
