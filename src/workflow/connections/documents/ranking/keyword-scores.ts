import type { DocumentIndex } from '../../../../store/document-index.ts';
import type { View } from '../indexing/indexed-files.ts';
import type { QueryTerm } from './query-terms.ts';

const SATURATION = 0.9;
const HEAD_WEIGHT = 1.5;
/** How many occurrences a search may count. Past that, the commonest terms count once in a passage. */
const MOST_COUNTED = 20_000;

export const rarity = (among: number, found: number): number => Math.log(1 + (among - found + 0.5) / (found + 0.5));

/**
 * BM25 for each passage of the view, by its place in `owners`. Passages are of about one length, so that is left out.
 * FTS5's own ranking would count the files that the caller may not see.
 */
export function keywordScores(
  index: DocumentIndex,
  { owners, base, passageCount }: View,
  terms: QueryTerm[],
): Float32Array {
  const scores = new Float32Array(owners.length);
  const counts = new Float32Array(owners.length);
  const matches = terms
    .map((term) => ({
      ...term,
      found: index.passagesWith(term.spellings, term.prefix).filter((id) => owners[id - base]),
    }))
    .filter(({ found }) => found.length > 0)
    .sort((one, other) => one.found.length - other.found.length);
  let counted = 0;
  for (const { spellings, prefix, weight, found } of matches) {
    if (!prefix && (counted === 0 || counted + found.length < MOST_COUNTED)) {
      counted += found.length;
      for (const spelling of spellings) {
        for (const id of index.occurrences(spelling)) {
          const at = Math.abs(id) - base;
          if (owners[at]) counts[at] = (counts[at] ?? 0) + (id < 0 ? HEAD_WEIGHT : 1);
        }
      }
    }
    const worth = weight * rarity(passageCount, found.length) * (SATURATION + 1);
    for (const id of found) {
      const at = id - base;
      const count = counts[at] || 1;
      counts[at] = 0;
      scores[at] = (scores[at] ?? 0) + (worth * count) / (count + SATURATION);
    }
  }
  return scores;
}

/** The places of the highest scores above 0, best first. */
export function best(scores: Float32Array, most: number): number[] {
  const places: number[] = [];
  let floor = 0;
  const trim = (): number[] => places.sort((one, other) => (scores[other] ?? 0) - (scores[one] ?? 0)).splice(most);
  for (let at = 0; at < scores.length; at++) {
    if ((scores[at] ?? 0) <= floor || places.push(at) < most * 4) continue;
    trim();
    floor = scores[places.at(-1) ?? 0] ?? 0;
  }
  trim();
  return places;
}
