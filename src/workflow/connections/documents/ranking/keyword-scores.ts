import type { DocumentIndex } from '../../../../store/document-index.ts';
import type { View } from '../indexing/indexed-files.ts';
import type { QueryTerm } from './query-terms.ts';

const SATURATION = 0.9;
const HEAD_WEIGHT = 1.5;
/** How many occurrences a search may count. Past that, the commonest terms count once in a passage. */
const MOST_COUNTED = 10_000;
const COMMON = 500;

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
  const matches: (QueryTerm & { found: number[] })[] = [];
  for (const term of terms) {
    // Other forms of a word that is everywhere are slow to fetch, and tell nothing.
    if (term.prefix && (matches.at(-1)?.found.length ?? 0) > Math.max(COMMON, passageCount / 20)) continue;
    matches.push({ ...term, found: index.passagesWith(term.spellings, term.prefix).filter((id) => owners[id - base]) });
  }
  matches.sort((one, other) => one.found.length - other.found.length);
  let counted = 0;
  for (const { spellings, prefix, weight, found } of matches) {
    if (!prefix && found.length > 0 && (counted === 0 || counted + found.length < MOST_COUNTED)) {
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
