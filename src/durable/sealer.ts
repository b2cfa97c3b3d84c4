import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const IV_BYTES = 12;
const TAG_BYTES = 16;

/** A run goes on from whole values, which cannot be masked as a record's are. So they are stored encrypted. */
export class Sealer {
  readonly #key: Buffer;

  constructor(secret: string) {
    this.#key = Buffer.from(hkdfSync('sha256', secret, '', 'durable runs', 32));
  }

  seal(value: unknown): string {
    const iv = randomBytes(IV_BYTES);
    const cipher = createCipheriv('aes-256-gcm', this.#key, iv);
    const body = [cipher.update(JSON.stringify(value)), cipher.final()];
    return Buffer.concat([iv, cipher.getAuthTag(), ...body]).toString('base64');
  }

  /** `undefined` for what was sealed under another secret. */
  tryToOpen<Value>(sealed: string): Value | undefined {
    try {
      return this.open(sealed);
    } catch {
      return undefined;
    }
  }

  open<Value>(sealed: string): Value {
    const bytes = Buffer.from(sealed, 'base64');
    const decipher = createDecipheriv('aes-256-gcm', this.#key, bytes.subarray(0, IV_BYTES));
    decipher.setAuthTag(bytes.subarray(IV_BYTES, IV_BYTES + TAG_BYTES));
    const body = [decipher.update(bytes.subarray(IV_BYTES + TAG_BYTES)), decipher.final()];
    return JSON.parse(Buffer.concat(body).toString());
  }
}
