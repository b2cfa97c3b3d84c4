import { isStopWord, type Language, stem } from '../../../../base/text/languages.ts';
import { gramsOf, isIdeographic, type Run, runsOf, withoutAccents } from '../../../../base/text/words.ts';
import { WordCache } from './word-cache.ts';

const LONGEST_TERM = 64;
/** Languages that write a compound as one word. */
const COMPOUNDING = new Set<Language>(['german', 'dutch', 'swedish', 'danish', 'norwegian', 'finnish', 'hungarian']);
const SHORTEST_PART = 5;

const caches = new Map<Language, WordCache>();

/** Short stop words are half of all text. Longer ones are indexed, since the lists hold words that people search for. */
export const isLeftOut = (word: string, language: Language): boolean => word.length <= 3 && isStopWord(word, language);

/** A word in capitals, such as IT or WHO, is no stop word. */
export const acronymsIn = (text: string): string[] =>
  text.match(/(?<!\p{L})\p{Lu}{2,3}(?!\p{L})/gu)?.map((word) => word.toLowerCase()) ?? [];

export const termOf = (word: string, language: Language): string => stem(word, language).slice(0, LONGEST_TERM);

/** The ends of a long word, by which `Urlaub` finds `Jahresurlaub`. */
export function compoundEnds(term: string, language: Language): string[] {
  if (!COMPOUNDING.has(language) || term.length > 30 || /\d/.test(term)) return [];
  return Array.from({ length: term.length - SHORTEST_PART - 2 }, (_, at) => term.slice(at + 3));
}

/** Terms that span a run's words: a code as a whole, or pairs of ideographs, which match however the words were split. */
export function spanningTerms({ words, whole, unspaced }: Run): string[] {
  if (isIdeographic(whole)) return gramsOf(whole, 2).filter((pair) => !/\p{Cs}/u.test(pair) && !words.includes(pair));
  return words.length > 1 && !unspaced ? [withoutAccents(whole).slice(0, LONGEST_TERM)] : [];
}

function termsOfPiece(piece: string, language: Language): string {
  const terms: string[] = [];
  for (const run of runsOf(piece)) {
    for (const word of run.words) {
      if (run.unspaced) terms.push(word);
      else if (!isLeftOut(word, language) || acronymsIn(piece).includes(word)) {
        const term = termOf(word, language);
        terms.push(term, ...compoundEnds(term, language));
      }
    }
    for (const term of spanningTerms(run)) terms.push(term);
  }
  return terms.length > 0 ? `${terms.join(' ')} ` : '';
}

/** What the index stores of a text: its terms, with spaces between them. */
export function indexTerms(text: string, language: Language): string {
  const cache = caches.get(language) ?? new WordCache((piece) => termsOfPiece(piece, language));
  caches.set(language, cache);
  return cache.apply(text);
}
