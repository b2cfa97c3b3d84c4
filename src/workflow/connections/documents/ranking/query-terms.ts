import { isStopWord, type Language } from '../../../../base/text/languages.ts';
import { isIdeographic, runsOf, withoutAccents } from '../../../../base/text/words.ts';
import { acronymsIn, compoundEnds, isLeftOut, spanningTerms, termOf } from './index-terms.ts';

/** One thing that a passage may have, in any of its spellings. */
export interface QueryTerm {
  spellings: string[];
  /** Any term that starts with a spelling matches. It widens the term before it. */
  prefix: boolean;
  weight: number;
}

const WEIGHTS = { word: 1, stopWord: 0.3, code: 1.5, pair: 0.5, prefix: 0.5, compoundEnd: 0.3 };
/** The first letters of a word do for a stem in any language that inflects by endings, with or without a stemmer. */
const PREFIX_LENGTH = 5;
const SHORTEST_PREFIX = 4;

/** A question is too short to tell its language by, so each word is stemmed in every language that the files are in. */
export function queryTerms(query: string, languages: readonly Language[]): QueryTerm[] {
  const terms = new Map<string, QueryTerm>();
  const add = (spellings: string[], weight: number, prefix = false): void => {
    const key = `${prefix} ${spellings}`;
    if (weight > (terms.get(key)?.weight ?? 0)) terms.set(key, { spellings: [...new Set(spellings)], prefix, weight });
  };
  const acronyms = acronymsIn(query);
  const leftOut: string[] = [];
  for (const run of runsOf(query)) {
    for (const word of run.words) {
      const stems = languages.map((language) => termOf(word, language));
      const isCommon = !acronyms.includes(word) && languages.some((language) => isStopWord(word, language));
      if (run.unspaced) add([word], WEIGHTS.word);
      else if (isCommon && languages.some((language) => isLeftOut(word, language))) leftOut.push(...stems);
      else add(stems, isCommon ? WEIGHTS.stopWord : WEIGHTS.word);
      if (run.unspaced || isCommon || /\d/.test(word) || isIdeographic(word)) continue;
      const starts = stems.map((stem) =>
        (stem.length < SHORTEST_PREFIX ? withoutAccents(word) : stem).slice(0, PREFIX_LENGTH),
      );
      if (word.length >= SHORTEST_PREFIX) add(starts, WEIGHTS.prefix, true);
      for (const [at, language] of languages.entries())
        for (const end of compoundEnds(stems[at] ?? '', language)) add([end], WEIGHTS.compoundEnd);
    }
    for (const term of spanningTerms(run)) add([term], isIdeographic(term) ? WEIGHTS.pair : WEIGHTS.code);
  }
  // In a folder of several languages, one's "the" may be a word in another.
  if (languages.length > 1 || terms.size === 0) for (const stem of leftOut) add([stem], WEIGHTS.stopWord / 3);
  return [...terms.values()];
}
