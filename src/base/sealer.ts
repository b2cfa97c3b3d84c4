import { hkdfSync } from 'node:crypto';
import { compactDecrypt } from 'jose/jwe/compact/decrypt';
import { CompactEncrypt } from 'jose/jwe/compact/encrypt';
import { parseJson, writeJson } from './exact-json.ts';

/** Encrypts JSON values for the store. Each purpose has a key of its own, made from the workspace's secret. */
export class Sealer {
  readonly #key: Uint8Array;

  constructor(secret: string, purpose: string) {
    this.#key = new Uint8Array(hkdfSync('sha256', secret, '', purpose, 32));
  }

  seal(value: unknown): Promise<string> {
    const plain = Buffer.from(writeJson(value));
    return new CompactEncrypt(plain).setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).encrypt(this.#key);
  }

  async open<Value>(sealed: string): Promise<Value> {
    return parseJson(Buffer.from((await compactDecrypt(sealed, this.#key)).plaintext).toString());
  }

  /** `undefined` for what was sealed under another secret. */
  tryToOpen<Value>(sealed: string): Promise<Value | undefined> {
    return this.open<Value>(sealed).catch(() => undefined);
  }
}
