// Neither database can ignore case beyond ASCII, and a record's JSON is spaced and escaped as its client wrote it.

/** JSON inside a JSON string has its escapes escaped again. */
const ESCAPE = /\\(?:\\{0,3}u([\da-f]{4})|(.))/gi;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

export const unescaped = (json: string): string =>
  json.replace(ESCAPE, (_escape, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[letter] ?? letter),
  );

/** One form for all the ways to write a text's letters and spaces. Going through capitals joins ß with ss, and ı with i. */
export const folded = (text: string): string =>
  text
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replaceAll('i\u0307', 'i')
    .normalize()
    .replace(/\s+/g, ' ');

let withCase: [letter: string, folded: string][] | undefined;

/** A folded letter in each case, whole or with its accents apart. Several may fold to one, as Σ and ς do to σ. */
export function formsOf(letter: string): string[] {
  withCase ??= Array.from({ length: 0x1f000 }, (_, code) => String.fromCodePoint(code))
    .filter((other) => /\p{Changes_When_Casemapped}/u.test(other))
    .map((other) => [other, folded(other)]);
  const cases = [letter, ...withCase.filter(([, fold]) => fold.includes(letter)).map(([other]) => other)];
  return [...new Set(cases.flatMap((form) => [form, form.normalize('NFC'), form.normalize('NFD')]))];
}

const TESTED = 4;
/** These fold to ASCII letters. So does ß, which is left out because V8 then need not read a text in Latin-1. */
const FOLDS_TO_ASCII = /[ẞſıİﬀ-ﬆ\u212a]|\u0307/;
const LOOSE_ACCENT = /[\u0300-\u036f]/;

/**
 * A test that is true of every record that holds this folded text, and of few others. It looks for the text's longest
 * ASCII words and its first other letters, which takes far less time than folding the record.
 */
export function sieveFor(text: string): (record: string) => boolean {
  const words = (text.match(/[a-z\d]+/g) ?? []).sort((a, b) => b.length - a.length).slice(0, TESTED);
  const letters = [...new Set(text.match(/[^\0-\x7f]/gu))].slice(0, TESTED);
  const tests = [...letters.map(letterTest), ...words.map(wordTest)];
  const passes = (record: string): boolean => tests.every((test) => test(record));
  return (record) => passes(record) || (record.includes('\\u') && passes(unescaped(record)));
}

function wordTest(word: string): (record: string) => boolean {
  const pattern = new RegExp(word, 'i');
  if (!/[fiks]|^[lt]/.test(word)) return (record) => pattern.test(record);
  return (record) => pattern.test(record) || record.includes('ß') || FOLDS_TO_ASCII.test(record);
}

function letterTest(letter: string): (record: string) => boolean {
  const pattern = new RegExp(formsOf(letter).join('|'));
  return (record) => pattern.test(record) || LOOSE_ACCENT.test(record);
}
