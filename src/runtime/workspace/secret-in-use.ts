import { Keyring } from '../../base/keyring.ts';
import { Signer } from '../../base/signer.ts';
import { type Backend, RESYNC } from '../../store/backend.ts';
import { readFingerprint } from '../../store/sealed-columns.ts';

export const SECRET_ROTATED = 'secret-rotated';

export const fingerprintOf = (secret: string): string => new Signer(new Keyring(secret)).sign('secret in use', 0);

/** A process that holds two secrets goes on with the old one, which all others can read, until the store says otherwise. */
export async function followRotation(keyring: Keyring, { db, bus }: Backend): Promise<void> {
  const [newest, previous] = keyring.secrets;
  if (!previous) return;
  const look = async (): Promise<void> => {
    if ((await readFingerprint(db)) === fingerprintOf(newest)) keyring.current = newest;
  };
  for (const topic of [SECRET_ROTATED, RESYNC]) bus.subscribe(topic, () => void look().catch(() => {}));
  await look();
}
