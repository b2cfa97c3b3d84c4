import { isStopWord, type Language, stem } from './languages.ts';
import { gramsOf, isIdeographic, runsOf, withoutAccents } from './words.ts';

const GRAM_LENGTHS = [3, 4, 5];

export interface Terms {
  /** Stemmed words, without the commonest. */
  words: string[];
  /** Identifiers and codes of several parts, each as one term: `ERR-4012` gives `err4012`. */
  codes: string[];
  /** Overlapping pieces of words, which match inside names such as `airqualityforecast` and across typing errors. */
  grams: string[];
}

/** What a search matches a text by. `language` is that of its words in the Latin script; other scripts tell their own. */
export function termsOf(text: string, language: Language = 'english'): Terms {
  const terms: Terms = { words: [], codes: [], grams: [] };
  const addGrams = (whole: string, length: number): void => {
    for (const gram of gramsOf(whole, length)) terms.grams.push(gram);
  };
  for (const { words, whole, unspaced } of runsOf(text)) {
    if (unspaced) {
      for (const word of words) terms.words.push(word);
      addGrams(whole, isIdeographic(whole) ? 2 : 3);
      continue;
    }
    if (words.length > 1) terms.codes.push(withoutAccents(whole));
    for (const word of words) {
      if (isStopWord(word, language)) continue;
      terms.words.push(stem(word, language));
      for (const length of GRAM_LENGTHS) addGrams(` ${withoutAccents(word)} `, length);
    }
  }
  return terms;
}
