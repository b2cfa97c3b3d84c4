const CJK = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}';
/** The pieces that a model's tokenizer never merges across: a word with the character before it, digits, or signs. */
const PIECE = new RegExp(
  `([${CJK}]+)|[^\\r\\n\\p{L}\\p{N}]?(?:([A-Z]*[a-z]+|[A-Z]+)|((?:(?![${CJK}])[\\p{L}\\p{M}])+))|\\p{N}{1,3}| ?([^\\s\\p{L}\\p{N}]+)\\n*|\\s+`,
  'gu',
);

const SAMPLES = 8;
const SAMPLE_LENGTH = 500;

/** About how many tokens a text costs, without a tokenizer's vocabulary. Every model counts a little differently. */
export function estimateTokens(text: string): number {
  if (text.length > SAMPLES * SAMPLE_LENGTH * 2) return bySamples(text);
  let tokens = 0;
  for (const [piece, ideographs, latin, otherWord, signs] of text.matchAll(PIECE)) {
    if (ideographs) tokens += ideographs.length * 0.75;
    else if (latin) tokens += 1 + Math.max(0, latin.length - 8) / 8 + (/^[^\sA-Za-z._]/.test(piece) ? 0.4 : 0);
    else if (otherWord) tokens += Math.max(1, otherWord.length / 3.5);
    else tokens += signs ? Math.max(1, signs.length / 3.2) : 1;
  }
  return Math.round(tokens);
}

function bySamples(text: string): number {
  const stride = text.length / SAMPLES;
  const samples = Array.from({ length: SAMPLES }, (_, at) => text.slice(at * stride, at * stride + SAMPLE_LENGTH));
  return Math.round((estimateTokens(samples.join('')) * stride) / SAMPLE_LENGTH);
}

/** Every model counts differently, so two figures are all that an estimate can claim. */
export const roughly = (tokens: number): number => Math.round(Number(tokens.toPrecision(2)));
