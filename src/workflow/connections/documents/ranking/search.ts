import { fuseRankings } from '../../../../base/text/meaning.ts';
import type { DocumentIndex } from '../../../../store/document-index.ts';
import { fileOf, type View } from '../indexing/indexed-files.ts';
import type { Passage } from '../reading/passages.ts';
import { closeness } from './closeness.ts';
import { best, keywordScores } from './keyword-scores.ts';
import { queryTerms } from './query-terms.ts';

export interface FoundPassage extends Passage {
  path: string;
  title: string;
}

/** How many of the best by keywords are read and compared with the query's wording. */
const CANDIDATES = 40;

/** The best passages of the view. `meaning` has each one's similarity to the query, by its place in `owners`. */
export function search(
  index: DocumentIndex,
  view: View,
  query: string,
  limit: number,
  meaning?: Float32Array,
): FoundPassage[] {
  if (view.files.length === 0) return [];
  const passageAt = (place: number): FoundPassage[] => {
    const file = fileOf(view, view.base + place);
    const [passage] = index.passages(view.base + place, 1);
    return file && passage ? [{ path: file.path, title: file.title ?? '', ...passage }] : [];
  };
  const scores = keywordScores(index, view, queryTerms(query, view.languages));
  const candidates = best(scores, Math.max(CANDIDATES, limit)).flatMap((place) =>
    passageAt(place).map((passage) => ({ place, passage })),
  );
  const top = scores[candidates[0]?.place ?? 0] ?? 1;
  const close = closeness(
    query,
    candidates.map(({ passage: { title, heading, text } }) => `${title} ${heading ?? ''} ${text}`),
  );
  const byKeywords = candidates
    .map(({ place }, at) => ({ place, score: (scores[place] ?? 0) / top + (close[at] ?? 0) }))
    .sort((one, other) => other.score - one.score)
    .map(({ place }) => place);
  const ranking = meaning ? fuseRankings(byKeywords, best(meaning, Math.max(CANDIDATES, limit))) : byKeywords;
  return ranking.slice(0, limit).flatMap(passageAt);
}
