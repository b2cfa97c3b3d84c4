import { hkdfSync } from 'node:crypto';
import { compactDecrypt } from 'jose/jwe/compact/decrypt';
import { CompactEncrypt } from 'jose/jwe/compact/encrypt';
import { parseJson, writeJson } from './exact-json.ts';
import type { Keyring } from './keyring.ts';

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

  seal(value: unknown): Promise<string> {
    const plain = Buffer.from(writeJson(value));
    const key = this.#keys.get(this.#keyring.current) as Uint8Array;
    return new CompactEncrypt(plain).setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).encrypt(key);
  }

  async open<Value>(sealed: string): Promise<Value> {
    const { plaintext } = await Promise.any([...this.#keys.values()].map((key) => compactDecrypt(sealed, key))).catch(
      ({ errors }: AggregateError) => Promise.reject(errors[0]),
    );
    return parseJson(Buffer.from(plaintext).toString());
  }

  /** `undefined` for what was sealed under another secret. */
  tryToOpen<Value>(sealed: string): Promise<Value | undefined> {
    return this.open<Value>(sealed).catch(() => undefined);
  }
}
