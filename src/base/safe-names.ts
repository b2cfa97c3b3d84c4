import { hash } from 'node:crypto';

const LONGEST = 64;
const SAFE = /^[A-Za-z0-9_-]{1,64}$/;

/**
 * The name to publish for each key, in order, in the form that every model API accepts. A key that is already safe is
 * kept. The others do not depend on the order of the keys.
 */
export function safeNames(keys: readonly string[]): string[] {
  const plain = keys.map((key) => (SAFE.test(key) ? key : slug(key)));
  const uses = new Map<string, number>();
  for (const name of plain) uses.set(name, (uses.get(name) ?? 0) + 1);
  return keys.map((key, index) => {
    const name = plain[index] ?? '';
    if (SAFE.test(key)) return key;
    const lostLetters = /(?![a-z])\p{L}/iu.test(withoutAccents(key));
    if (SAFE.test(name) && uses.get(name) === 1 && !lostLetters) return name;
    const suffix = `_${hash('sha256', key).slice(0, 6)}`;
    return (name || 'tool').slice(0, LONGEST - suffix.length) + suffix;
  });
}

const withoutAccents = (text: string): string => text.normalize('NFKD').replace(/\p{M}/gu, '');

function slug(key: string): string {
  return withoutAccents(key)
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, '_')
    .replace(/^_|_$/g, '');
}
