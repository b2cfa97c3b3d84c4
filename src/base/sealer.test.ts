import { hkdfSync } from 'node:crypto';
import { CompactEncrypt, compactDecrypt } from 'jose';
import { expect, test } from 'vitest';
import { Keyring } from './keyring.ts';
import { Sealer } from './sealer.ts';

const sealer = new Sealer(new Keyring('one'), 'notes');
const value = { text: '密 😀' };

test("a sealed value is a JWE that jose reads, and jose's, which earlier releases stored, opens", async () => {
  const key = new Uint8Array(hkdfSync('sha256', 'one', '', 'notes', 32));
  const plain = Buffer.from(JSON.stringify(value));
  expect(Buffer.from((await compactDecrypt(await sealer.seal(value), key)).plaintext)).toEqual(plain);
  const theirs = await new CompactEncrypt(plain).setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).encrypt(key);
  expect(await sealer.open(theirs)).toEqual(value);
});

test('a value does not open if a part is changed or cut short, or for another secret or purpose', async () => {
  const sealed = await sealer.seal(value);
  expect(await sealer.seal(value)).not.toBe(sealed);
  const parts = sealed.split('.');
  for (const at of [0, 2, 3, 4]) {
    const part = parts[at] ?? '';
    for (const changed of [(part.startsWith('A') ? 'B' : 'A') + part.slice(1), part.slice(0, -6), ''])
      expect(await sealer.tryToOpen(parts.with(at, changed).join('.'))).toBeUndefined();
  }
  expect(await new Sealer(new Keyring('two'), 'notes').tryToOpen(sealed)).toBeUndefined();
  expect(await new Sealer(new Keyring('one'), 'other').tryToOpen(sealed)).toBeUndefined();
  expect(await new Sealer(new Keyring('two', 'one'), 'notes').open(sealed)).toEqual(value);
});
