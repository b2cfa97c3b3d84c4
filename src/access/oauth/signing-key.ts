import { hkdfSync } from 'node:crypto';
import { EncryptJWT, exportJWK, generateKeyPair, type JWK, jwtDecrypt } from 'jose';
import type { Runtime } from '../../runtime/runtime.ts';
import { OAuthItems } from './items.ts';

/** The key that signs ID tokens, for the clients that ask for one. It is made once, and stored encrypted. */
export async function signingKey(runtime: Runtime): Promise<JWK> {
  const { store, secret, signer } = runtime;
  const items = new OAuthItems(store);
  // A new secret gets a new key, rather than one that it cannot open.
  const id = signer.sign('signing-key', 0);
  const lock = new Uint8Array(hkdfSync('sha256', secret, '', 'oauth signing key', 32));
  const stored = await items.find('SigningKey', id);
  if (stored) return (await jwtDecrypt<{ key: JWK }>(String(stored.sealed), lock)).payload.key;
  const key = await exportJWK((await generateKeyPair('RS256', { extractable: true })).privateKey);
  const sealed = await new EncryptJWT({ key }).setProtectedHeader({ alg: 'dir', enc: 'A256GCM' }).encrypt(lock);
  await items.saveUnlessPresent('SigningKey', id, { sealed });
  // Another replica's may have come first.
  return signingKey(runtime);
}
