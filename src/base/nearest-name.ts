import { distance } from 'fastest-levenshtein';

const MOST_LISTED = 12;

/** A sentence that offers the nearest valid name, or else the valid names. Empty when there are none. */
export function suggestName(wrong: string, valid: Iterable<string>, mostEdits = Math.max(2, wrong.length / 3)): string {
  const names = [...valid];
  if (names.length === 0) return '';
  const typed = wrong.slice(0, 200).toLowerCase();
  const scored = names.map((name) => ({ name, score: distance(typed, name.toLowerCase()) }));
  const nearest = scored.reduce((best, next) => (next.score < best.score ? next : best));
  if (nearest.score <= mostEdits) return `Did you mean "${nearest.name}"?`;
  return `Use one of: ${names.slice(0, MOST_LISTED).join(', ')}${names.length > MOST_LISTED ? ', …' : '.'}`;
}
