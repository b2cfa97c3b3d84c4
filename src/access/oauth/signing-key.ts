import { exportJWK, generateKeyPair, type JWK } from 'jose';
import type { Keyring } from '../../base/keyring.ts';
import { Sealer } from '../../base/sealer.ts';
import type { Signer } from '../../base/signer.ts';
import type { OAuthItems } from './items.ts';

/** The key that signs ID tokens, for the clients that ask for one. It is made once, and stored encrypted. */
export async function signingKey(items: OAuthItems, keyring: Keyring, signer: Signer): Promise<JWK> {
  // A new secret gets a new key, rather than one that it cannot open.
  const id = signer.sign('signing-key', 0);
  const sealer = new Sealer(keyring, 'oauth signing key');
  const stored = await items.find('SigningKey', id);
  if (stored) return sealer.open<JWK>(String(stored.sealed));
  const key = await exportJWK((await generateKeyPair('RS256', { extractable: true })).privateKey);
  await items.saveUnlessPresent('SigningKey', id, { sealed: await sealer.seal(key) });
  // Another replica's may have come first.
  return signingKey(items, keyring, signer);
}
