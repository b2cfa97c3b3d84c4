import { createHmac } from 'node:crypto';
import type { PlainObject } from '../../base/exact-json.ts';
import { parseJson, writeJson } from '../../base/exact-json.ts';
import type { Keyring } from '../../base/keyring.ts';
import type { Secrets } from '../../base/secrets.ts';
import type { Env } from '../../workflow/definition/surroundings.ts';
import type { Turn } from './turn.ts';

// The model reads a label in place of each secret, and may copy one into a call. A label must never be written into
// anyone's data. Nor may it fetch the secret, unless the person typed that very value and so knows it already.

const LABEL = /\[secret (\w+)\]/g;

interface SecretSources {
  env: Env;
  secrets: Secrets;
  /** The workspace's own secret, which keys the digests. */
  keyring: Keyring;
}

const digestOf = ({ keyring }: SecretSources, value: string): string =>
  createHmac('sha256', keyring.current).update(`typed ${value}`).digest('base64url');

/** For a turn's `typedSecrets`. */
export function secretsTypedIn(sources: SecretSources, message: string, masked: string): string[] | undefined {
  const values = [...masked.matchAll(LABEL)].flatMap(([label, name = '']) => {
    const value = sources.env[name];
    // A label may stand for only a part of its variable, such as the password in an address.
    return value && sources.secrets.mask(value) === label ? value : [];
  });
  const typed = [...new Set(values)].filter((value) => message.includes(value));
  return typed.length > 0 ? typed.map((value) => digestOf(sources, value)) : undefined;
}

/** The arguments with the secrets that the person typed put back, and a fault if a label is left. */
export function unmaskArguments(
  sources: SecretSources,
  args: PlainObject,
  turns: readonly Turn[],
): { args: PlainObject; faults: string[] } {
  const typed = turns.flatMap((turn) => turn.typedSecrets ?? []);
  const json = writeJson(args);
  const unmasked = json.replace(LABEL, (label, name: string) => {
    const value = sources.env[name];
    return value && typed.includes(digestOf(sources, value)) ? JSON.stringify(value).slice(1, -1) : label;
  });
  const left = sources.secrets.labelIn(unmasked);
  const faults = left ? [`${left} stands for a hidden value and is not that value, so leave it out`] : [];
  return { args: unmasked === json ? args : parseJson(unmasked), faults };
}
