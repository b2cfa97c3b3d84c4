import { createRequire } from 'node:module';
import { isAscii, withoutAccents } from './words.ts';

/** The languages that have a stemmer, by script, under their names in the stemmers' package. The first is the default. */
const SCRIPTS = [
  [
    /\p{sc=Latin}/u,
    [
      'english',
      'german',
      'spanish',
      'french',
      'portuguese',
      'italian',
      'dutch',
      'turkish',
      'romanian',
      'swedish',
      'danish',
      'norwegian',
      'finnish',
      'hungarian',
      'indonesian',
    ],
  ],
  [/\p{sc=Cyrillic}/u, ['russian', 'bulgarian']],
  [/\p{sc=Greek}/u, ['greek']],
  [/\p{sc=Arabic}/u, ['arabic']],
  [/\p{sc=Devanagari}/u, ['indian', 'nepali']],
  [/\p{sc=Tamil}/u, ['tamil']],
  [/\p{sc=Armenian}/u, ['armenian']],
] as const;

export type Language = (typeof SCRIPTS)[number][1][number];

const LONGEST_STEMMED = 40;
/** The Arabic article and what is joined before it. The stemmer would give a word with one and without two stems. */
const ARABIC_PREFIX = /^(?:[وف]?(?:[بك]?ال|لل)(?=..))?(?:و(?=...))?/;

// Loaded with `require`, so that only the languages in use are, and callers need not wait.
const load = createRequire(import.meta.url);
const stemmers = new Map<Language, (word: string) => string>();
const stopWords = new Map<Language, Set<string>>();

/** A word in another script than its text's, such as a product's name, goes by its own script. */
function languageOfWord(word: string, language: Language): Language | undefined {
  const languages: readonly Language[] | undefined = SCRIPTS.find(([script]) => script.test(word))?.[1];
  return languages?.includes(language) ? language : languages?.[0];
}

function stopWordsOf(language: Language): Set<string> {
  let words = stopWords.get(language);
  if (!words) {
    const list: string[] = load(`@orama/stopwords/${language}`).stopwords;
    // Text is split at apostrophes, so the list's contractions are too.
    words = new Set(list.flatMap((word) => word.split("'")));
    stopWords.set(language, words);
  }
  return words;
}

/** Whether a lower-case word is among the commonest of its language. */
export function isStopWord(word: string, language: Language = 'english'): boolean {
  const own = languageOfWord(word, language);
  return !!own && stopWordsOf(own).has(word);
}

/** What the forms of a lower-case word have in common, without accents. */
export function stem(word: string, language: Language = 'english'): string {
  const own = word.length > LONGEST_STEMMED || /\d/.test(word) ? undefined : languageOfWord(word, language);
  if (!own) return withoutAccents(word);
  const stemmer = stemmers.get(own) ?? load(`@orama/stemmers/${own}`).stemmer;
  stemmers.set(own, stemmer);
  const bare =
    own === 'arabic'
      ? word
          .normalize('NFD')
          .replace(/\p{M}/gu, '')
          .replace(ARABIC_PREFIX, '')
          .replace(/(?<=...)ات$/, '')
      : word;
  return withoutAccents(stemmer(bare) || word);
}

/** For each script that has been met, the places in its list of the languages in which a word is a stop word. */
const speakers = new Map<RegExp, Map<string, number[]>>();

function speakersOf(script: RegExp, languages: readonly Language[]): Map<string, number[]> {
  let byWord = speakers.get(script);
  if (!byWord) {
    byWord = new Map();
    for (const [at, language] of languages.entries())
      for (const word of stopWordsOf(language))
        if (word.length > 1) byWord.set(word, [...(byWord.get(word) ?? []), at]);
    speakers.set(script, byWord);
  }
  return byWord;
}

const NONE: number[] = [];

/** The language whose commonest words these are most often. A few dozen words are enough; with too few it is English. */
export function languageOf(words: readonly string[]): Language {
  let best: Language = 'english';
  let mostHits = 1;
  const sample = words.join(' ');
  for (const [script, languages] of isAscii(sample) ? [SCRIPTS[0]] : SCRIPTS) {
    if (!script.test(sample)) continue;
    const byWord = speakersOf(script, languages);
    const hits = languages.map(() => 0);
    for (const word of words) for (const at of byWord.get(word) ?? NONE) hits[at] = (hits[at] ?? 0) + 1;
    const most = Math.max(...hits);
    if (most > mostHits) [best, mostHits] = [languages[hits.indexOf(most)] as Language, most];
  }
  return best;
}
