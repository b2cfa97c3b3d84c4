import { stopwords } from '@orama/stopwords/english';
import { stemmer } from 'stemmer';

/** Text is split at apostrophes, so the list's contractions are too. */
const STOP_WORDS = new Set(stopwords.flatMap((word) => word.split("'")));
const GRAM_LENGTHS = [3, 4, 5];
const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Thai}';
/** A run of a script that puts no spaces between words, or one word of any other. */
const RUN = new RegExp(`((?:(?!\\p{P})[${UNSPACED}])+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+`, 'gu');
const CAMEL_HUMP = /(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/gu;
const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

export interface Terms {
  /** Stemmed words, without the commonest. */
  words: string[];
  /** Overlapping pieces of words, which match inside names such as `airqualityforecast` and across typing errors. */
  grams: string[];
}

function addGrams(text: string, length: number, grams: string[]): void {
  for (let at = 0; at === 0 || at + length <= text.length; at++) grams.push(text.slice(at, at + length));
}

export function termsOf(text: string): Terms {
  const words: string[] = [];
  const grams: string[] = [];
  for (const [run, unspaced] of text.normalize('NFKC').replace(CAMEL_HUMP, ' ').toLowerCase().matchAll(RUN)) {
    if (unspaced) {
      for (const { segment } of segmenter.segment(run)) words.push(segment);
      addGrams(run, 2, grams);
    } else if (!STOP_WORDS.has(run)) {
      words.push(stemmer(run));
      for (const length of GRAM_LENGTHS) addGrams(` ${run} `, length, grams);
    }
  }
  return { words, grams };
}
