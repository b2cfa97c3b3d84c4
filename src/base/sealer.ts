import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { parseJson, writeJson } from './exact-json.ts';
import type { Keyring } from './keyring.ts';

// A sealed value is a compact JWE. jose writes the same, but it encodes base64 in JavaScript and sends even a few bytes
// to another thread, which took a third of the time of a webhook's delivery.
const HEADER = Buffer.from('{"alg":"dir","enc":"A256GCM"}').toString('base64url');
const CIPHER = 'aes-256-gcm';
const BYTES = { iv: 12, tag: 16 };

/**
 * Encrypts JSON values for the store. Each purpose has a key of its own, made from the workspace's secret. A column
 * that holds them must be listed in store/sealed-columns.ts, or it is lost when the secret is rotated.
 */
export class Sealer {
  readonly #keyring: Keyring;
  readonly #keys: Map<string, Uint8Array>;

  constructor(keyring: Keyring, purpose: string) {
    this.#keyring = keyring;
    const keyOf = (secret: string) => new Uint8Array(hkdfSync('sha256', secret, '', purpose, 32));
    this.#keys = new Map(keyring.secrets.map((secret) => [secret, keyOf(secret)]));
  }

  async seal(value: unknown): Promise<string> {
    const key = this.#keys.get(this.#keyring.current) as Uint8Array;
    const iv = randomBytes(BYTES.iv);
    const cipher = createCipheriv(CIPHER, key, iv).setAAD(Buffer.from(HEADER));
    const encrypted = Buffer.concat([cipher.update(writeJson(value), 'utf8'), cipher.final()]);
    return [HEADER, '', ...[iv, encrypted, cipher.getAuthTag()].map((part) => part.toString('base64url'))].join('.');
  }

  async open<Value>(sealed: string): Promise<Value> {
    for (const key of this.#keys.values()) {
      const json = decrypt(sealed, key);
      if (json !== undefined) return parseJson(json);
    }
    throw new Error('The value is damaged, or was encrypted under another secret.');
  }

  /** `undefined` for what was sealed under another secret. */
  tryToOpen<Value>(sealed: string): Promise<Value | undefined> {
    return this.open<Value>(sealed).catch(() => undefined);
  }
}

function decrypt(sealed: string, key: Uint8Array): string | undefined {
  const [header = '', , iv = '', encrypted = '', tag = ''] = sealed.split('.');
  try {
    const decipher = createDecipheriv(CIPHER, key, Buffer.from(iv, 'base64url'), { authTagLength: BYTES.tag });
    decipher.setAAD(Buffer.from(header)).setAuthTag(Buffer.from(tag, 'base64url'));
    const plain = decipher.update(Buffer.from(encrypted, 'base64url'));
    decipher.final();
    return plain.toString();
  } catch {
    return undefined;
  }
}
