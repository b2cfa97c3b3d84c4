export const LONGEST_ID = 24;

const OTHER_LETTERS = /(?![a-z])\p{L}/giu;

export const needsRomanizing = (name: string): boolean => name.search(OTHER_LETTERS) >= 0;

/** An id that is not taken, from the words of a name. Empty if it has no Latin letter or digit to make one from. */
export function suggestId(name: string, taken: string[]): string {
  const words = name
    .replace(/[\p{M}'`]/gu, '')
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  if (!words) return '';
  for (let count = 1; ; count++) {
    const suffix = count === 1 ? '' : `-${count}`;
    const stem = words.join('-').slice(0, LONGEST_ID - suffix.length);
    const id = stem.replace(/-$/, '') + suffix;
    if (!taken.includes(id)) return id;
  }
}
