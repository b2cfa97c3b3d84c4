const CJK = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}';
const UNSPACED = `${CJK}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}`;
const LETTER = `(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}]`;
/** A run of a script that puts no spaces between words, or words of any other that are joined as in `ERR-4012`. */
const RUN = new RegExp(`((?:(?![\\p{P}\\p{S}])[${UNSPACED}])+)|(?:${LETTER})+(?:[-_./](?:${LETTER})+)*`, 'gu');
const PLAIN_WORD = /^([A-Za-z][a-z]*)[.,;:]?$/;
const WORD_BREAK = /[-_./]|(?<=[\p{Ll}\p{N}])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const IDEOGRAPHS = new RegExp(`[${CJK}\\p{sc=Hangul}]`, 'u');
/** Accents, the vowel signs of Arabic and Hebrew, and the nukta: marks that people often leave out when they type. */
const OPTIONAL_MARKS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\u0670|\u0640|\u093c/g;
const PLAIN_LETTERS: Record<string, string> = { ß: 'ss', ı: 'i', đ: 'd', ł: 'l', ø: 'o', ς: 'σ', ى: 'ي', ة: 'ه' };
/** The segmenter's time grows faster than its input. */
const LONGEST_SEGMENTED = 500;

let segmenter: Intl.Segmenter | undefined;

export interface Run {
  /** In lower case. An identifier such as `getUser_id` gives its parts. */
  words: string[];
  /** The words with nothing between them, so that `ERR-4012` and `err4012` are the same. */
  whole: string;
  /** Its script puts no spaces between words. */
  unspaced: boolean;
}

export const isAscii = (text: string): boolean => !/[^\0-\x7f]/.test(text);

/** One form for text that looks the same: full-width letters, ligatures, soft hyphens and the digits of other scripts. */
export function normalize(text: string): string {
  if (isAscii(text)) return text;
  return (
    text
      .normalize('NFKC')
      .replace(/\u00ad|[\u200c-\u200f]|\u2060|\ufeff/g, '')
      .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16))
      .replace(/[\u0966-\u096f]/g, (digit) => String(digit.charCodeAt(0) - 0x966))
      .replace(/[\u2010\u2011]/g, '-')
      .replaceAll('İ', 'I')
      // NFKC splits this Thai vowel, and the segmenter's dictionary has it whole.
      .replaceAll('\u0e4d\u0e32', '\u0e33')
  );
}

/** Lower-case text without its accents. */
export function withoutAccents(text: string): string {
  if (isAscii(text)) return text;
  return text
    .normalize('NFD')
    .replace(OPTIONAL_MARKS, '')
    .normalize('NFC')
    .replace(/[ßıđłøςىة]/g, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function segment(run: string): string[] {
  segmenter ??= new Intl.Segmenter('zh', { granularity: 'word' });
  const words: string[] = [];
  for (let at = 0; at < run.length; at += LONGEST_SEGMENTED) {
    for (const { segment } of segmenter.segment(run.slice(at, at + LONGEST_SEGMENTED))) words.push(segment);
  }
  return words;
}

export function runsOf(text: string): Run[] {
  const plain = PLAIN_WORD.exec(text)?.[1]?.toLowerCase();
  if (plain) return [{ words: [plain], whole: plain, unspaced: false }];
  return Array.from(normalize(text).matchAll(RUN), ([run, unspaced]) => {
    const words = unspaced ? segment(run) : run.split(WORD_BREAK).map((word) => word.toLowerCase());
    return { words, whole: words.join(''), unspaced: !!unspaced };
  });
}

/** The words of a text in any script, in lower case. */
export const wordsOf = (text: string): string[] => runsOf(text).flatMap(({ words }) => words);

/** Chinese, Japanese or Korean, where two characters say as much as a word. */
export const isIdeographic = (text: string): boolean => IDEOGRAPHS.test(text);

/** Every piece of this length. A shorter text is its own only piece. */
export function gramsOf(text: string, length: number): string[] {
  const grams: string[] = [];
  for (let at = 0; at === 0 || at + length <= text.length; at++) grams.push(text.slice(at, at + length));
  return grams;
}
