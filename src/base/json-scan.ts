// Checking JSON without building its values takes a fraction of the time, and leaves the collector nothing to do.

const [QUOTE, BACKSLASH, COLON, COMMA, MINUS, DOT, ZERO, NINE] = [34, 92, 58, 44, 45, 46, 48, 57];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [91, 93, 123, 125];
const FAILED = -1;
const DEEPEST = 256;
const MOST_KEYS = 128;
/** A double holds any 15 digits. */
const SAFE_DIGITS = 15;

const tableOf = (characters: Iterable<number>): Uint8Array => {
  const table = new Uint8Array(256);
  for (const code of characters) table[code] = 1;
  return table;
};
const ENDS_PLAIN_TEXT = tableOf([...Array(32).keys(), QUOTE, BACKSLASH]);
const SHORT_ESCAPES = tableOf(Buffer.from('"\\bfnrt'));
const IN_NUMBER = tableOf(Buffer.from('0123456789.eE+-'));

/** The hashes of the keys of each object that is open. */
const keys = new Int32Array(DEEPEST * MOST_KEYS);
/** For each level, where its keys start, or -1 for a list. */
const firstKeys = new Int32Array(DEEPEST + 1);

/**
 * Whether this UTF-8 is a list or an object just as `JSON.stringify` would write it after parsing it, with no number
 * that parsing would round, and nested at most `mostDepth` deep. False says nothing: the parser then has the last word.
 */
export const isCanonicalJson = (bytes: Buffer, mostDepth: number): boolean =>
  canonicalLength(bytes, mostDepth) === bytes.length;

/** How many bytes such a list or object takes at the start of these, or -1. */
export function canonicalLength(bytes: Buffer, mostDepth = DEEPEST): number {
  const end = bytes.length;
  const last = bytes[end - 1];
  // The closing bracket stops every loop below but that of a string.
  if ((bytes[0] !== OPEN_LIST && bytes[0] !== OPEN_MAP) || (last !== CLOSE_LIST && last !== CLOSE_MAP)) return FAILED;
  const deepest = Math.min(mostDepth, DEEPEST);
  let [at, depth, keyCount] = [0, 0, 0];
  let inMap = false;
  while (at < end) {
    if (inMap) {
      if (bytes[at] !== QUOTE) return FAILED;
      const start = ++at;
      at = stringEnd(bytes, at, end);
      if (at === FAILED || bytes[at] !== COLON || !addKey(bytes, start, at - 1, firstKeys[depth] as number, keyCount))
        return FAILED;
      keyCount++;
      at++;
    }
    const code = bytes[at];
    if (code === QUOTE) at = stringEnd(bytes, at + 1, end);
    else if (code === OPEN_MAP || code === OPEN_LIST) {
      if (depth === deepest) return FAILED;
      if (bytes[++at] !== code + 2) {
        inMap = code === OPEN_MAP;
        firstKeys[++depth] = inMap ? keyCount : -1;
        continue;
      }
      at++;
    } else at = scalarEnd(bytes, at);
    if (at === FAILED) return FAILED;
    while (depth > 0 && bytes[at] === (inMap ? CLOSE_MAP : CLOSE_LIST)) {
      if (inMap) keyCount = firstKeys[depth] as number;
      inMap = (firstKeys[--depth] as number) >= 0;
      at++;
    }
    if (depth === 0) return at;
    if (bytes[at++] !== COMMA) return FAILED;
  }
  return FAILED;
}

/** The place after the closing quote. */
function stringEnd(bytes: Buffer, from: number, end: number): number {
  for (let at = from; at < end; at++) {
    const code = bytes[at] as number;
    if (ENDS_PLAIN_TEXT[code] === 0) continue;
    if (code === QUOTE) return at + 1;
    if (code !== BACKSLASH || SHORT_ESCAPES[bytes[++at] as number] !== 1) return FAILED;
  }
  return FAILED;
}

/** Parsing drops a key that may be a repeat, and moves one that may be an index to the front. */
function addKey(bytes: Buffer, start: number, end: number, first: number, count: number): boolean {
  if (count - first === MOST_KEYS || (isDigit(bytes[start] as number) && isDigit(bytes[end - 1] as number)))
    return false;
  let hash = 0;
  for (let at = start; at < end; at++) hash = (Math.imul(hash, 131) + (bytes[at] as number)) | 0;
  for (let other = first; other < count; other++) if (keys[other] === hash) return false;
  keys[count] = hash;
  return true;
}

const isDigit = (code: number): boolean => code >= ZERO && code <= NINE;
const [TRUE, FALSE, NULL] = ['true', 'false', 'null'].map((word) => Buffer.from(word)) as [Buffer, Buffer, Buffer];

function scalarEnd(bytes: Buffer, start: number): number {
  const code = bytes[start] as number;
  if (code === MINUS || isDigit(code)) return numberEnd(bytes, start);
  const word = code === TRUE[0] ? TRUE : code === FALSE[0] ? FALSE : NULL;
  for (let index = 0; index < word.length; index++) if (bytes[start + index] !== word[index]) return FAILED;
  return start + word.length;
}

function numberEnd(bytes: Buffer, start: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let at = first;
  while (isDigit(bytes[at] as number)) at++;
  const point = at;
  if (bytes[point] === DOT)
    do at++;
    while (isDigit(bytes[at] as number));
  const isUsual =
    point > first &&
    at - first <= SAFE_DIGITS &&
    IN_NUMBER[bytes[at] as number] === 0 &&
    (bytes[first] !== ZERO || at === start + 1 || (point === first + 1 && at > point && at - point <= 6)) &&
    (at === point || (at > point + 1 && bytes[at - 1] !== ZERO));
  if (isUsual) return at;
  while (IN_NUMBER[bytes[at] as number] === 1) at++;
  const written = bytes.toString('latin1', start, at);
  return String(Number(written)) === written ? at : FAILED;
}
