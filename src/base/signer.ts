import { createHmac, timingSafeEqual } from 'node:crypto';
import { parseJson, writeJson } from './exact-json.ts';
import type { Keyring } from './keyring.ts';

/** Makes tokens that any process with the same secret can trust, so that none has to remember them. */
export class Signer {
  readonly #keyring: Keyring;

  constructor(keyring: Keyring) {
    this.#keyring = keyring;
  }

  /** The payload is readable by whoever holds the token. A token is good only for the purpose that it was made for. */
  sign(purpose: string, payload: unknown): string {
    const body = Buffer.from(writeJson(payload)).toString('base64url');
    return `${body}.${signature(this.#keyring.current, purpose, body)}`;
  }

  verify<Payload>(purpose: string, token: string): Payload | undefined {
    const body = token.slice(0, Math.max(0, token.indexOf('.')));
    const given = Buffer.from(token.slice(body.length + 1));
    const isSignedWith = (secret: string): boolean => {
      const expected = Buffer.from(signature(secret, purpose, body));
      return given.length === expected.length && timingSafeEqual(given, expected);
    };
    if (!this.#keyring.secrets.some(isSignedWith)) return undefined;
    return parseJson(Buffer.from(body, 'base64url').toString());
  }
}

function signature(secret: string, purpose: string, body: string): string {
  return createHmac('sha256', secret).update(`${purpose}\n${body}`).digest().toString('base64url', 0, 18);
}
