import { gramsOf, isIdeographic, normalize, withoutAccents } from '../../../../base/text/words.ts';
import { rarity } from './keyword-scores.ts';

const GRAM_LENGTH = 4;
/** In grams' lengths: about a sentence, in any script. */
const WINDOW = 50;
const LONGEST_COMPARED = 300;

/**
 * How much of the query's very wording each text has, from 0 to 1: anywhere, and within one sentence. Pieces of words
 * are compared, across spaces too, which rewards phrases and forgives endings, compounds and typing errors in any language.
 */
export function closeness(query: string, texts: string[]): number[] {
  const lower = (text: string): string =>
    normalize(text)
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}]+/gu, ' ');
  const typed = lower(query.slice(0, LONGEST_COMPARED)).trim();
  // In Vietnamese, accents tell words apart. They count unless the query has none.
  const keepsAccents = /\p{sc=Latin}[\u0300-\u036f]/u.test(typed.normalize('NFD'));
  const plain = (text: string): string => ` ${keepsAccents || !/[^ -~]/.test(text) ? text : withoutAccents(text)} `;
  const length = isIdeographic(typed) ? 2 : GRAM_LENGTH;
  const grams = [...new Set(gramsOf(plain(typed), length))];
  const plainTexts = texts.map((text) => plain(lower(text)));
  const places = grams.map((gram) => plainTexts.map((text) => placesOf(gram, text)));
  const weights = places.map((byText) => {
    const found = byText.filter((one) => one.length > 0).length;
    return found > 0 ? rarity(texts.length, found) : 0;
  });
  const total = weights.reduce((sum, weight) => sum + weight, 0) || 1;
  const step = (WINDOW * length) / 2;
  return plainTexts.map((text, at) => {
    // Windows overlap by half, so each place is in two.
    const windows = new Array<number>(Math.ceil(text.length / step) + 1).fill(0);
    let anywhere = 0;
    for (const [gram, weight] of weights.entries()) {
      let next = 0;
      for (const place of places[gram]?.[at] ?? []) {
        const first = Math.floor(place / step);
        for (next = Math.max(next, first); next <= first + 1; next++) windows[next] = (windows[next] ?? 0) + weight;
      }
      if (next > 0) anywhere += weight;
    }
    return (anywhere + Math.max(...windows)) / 2 / total;
  });
}

function placesOf(gram: string, text: string): number[] {
  const places: number[] = [];
  for (let at = text.indexOf(gram); at >= 0; at = text.indexOf(gram, at + 1)) places.push(at);
  return places;
}
