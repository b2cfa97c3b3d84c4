import { ExactNumber, exactNumber } from './exact-json.ts';

// Estimates of memory, in bytes. The figures are those of 64-bit V8, rounded up.

const CONTAINER = 56;
const SLOT = 8;
/** A key that has not followed these keys before needs a hidden class, or an entry in a dictionary. */
const NEW_SHAPE = 128;
/** A key such as "30" gives its object an array of that length. */
const INDEX_KEY = 300;
const EXACT_NUMBER = 300;

const [QUOTE, BACKSLASH, COLON, COMMA, ZERO, NINE] = [34, 92, 58, 44, 48, 57];
const [OPEN_LIST, CLOSE_LIST, OPEN_MAP, CLOSE_MAP] = [91, 93, 123, 125];
const [DOT, PLUS, MINUS, LOWER_E, UPPER_E] = [46, 43, 45, 101, 69];

const isDigit = (code: number): boolean => code >= ZERO && code <= NINE;
const isInNumber = (code: number): boolean =>
  isDigit(code) || code === DOT || code === LOWER_E || code === UPPER_E || code === PLUS || code === MINUS;

/** Random, so that no text can be made whose shapes all look alike. */
const SEED = (Math.random() * 2 ** 32) | 1;
const recentShapes = new Int32Array(4096);

/** What parsing this JSON allocates besides its characters: 20 times the text for `[{},{},…]`, and about once for rows. */
export function parsedWeight(json: string): number {
  const outerShapes: number[] = [];
  let shape = SEED;
  let weight = 0;
  for (let at = 0, stringStart = 0, stringEnd = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) {
      stringStart = at + 1;
      at = stringEnd = closingQuote(json, at);
    } else if (code === COMMA) weight += SLOT;
    else if (code === OPEN_LIST || code === OPEN_MAP) {
      weight += CONTAINER;
      if (outerShapes.length < recentShapes.length) outerShapes.push(shape);
      shape = SEED;
    } else if (code === CLOSE_LIST || code === CLOSE_MAP) shape = outerShapes.pop() ?? SEED;
    else if (code === COLON) {
      if (isDigit(json.charCodeAt(stringStart)) && stringEnd - stringStart < 3) weight += INDEX_KEY;
      else if (isDigit(json.charCodeAt(stringStart)) || json.charCodeAt(stringStart) === BACKSLASH) weight += NEW_SHAPE;
      for (; stringStart <= stringEnd; stringStart++) {
        shape = Math.imul(shape ^ json.charCodeAt(stringStart), 0x5bd1e995);
        shape ^= shape >>> 15;
      }
      if (recentShapes[shape >>> 20] !== shape) weight += NEW_SHAPE;
      recentShapes[shape >>> 20] = shape;
    } else if (isDigit(code)) {
      const start = at;
      let plain = true;
      for (; isInNumber(json.charCodeAt(at + 1)); at++) plain &&= json.charCodeAt(at + 1) <= NINE;
      if ((!plain || at - start >= 15) && exactNumber(json.slice(start, at + 1)) instanceof ExactNumber)
        weight += EXACT_NUMBER;
    }
  }
  return weight;
}

function closingQuote(json: string, opening: number): number {
  for (let end = json.indexOf('"', opening + 1); end >= 0; end = json.indexOf('"', end + 1)) {
    let backslashes = 0;
    while (json.charCodeAt(end - 1 - backslashes) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return end;
  }
  return json.length;
}

/** Shorter strings are not worth looking into. */
const LONG_STRING = 1000;
const ESCAPED_OR_WIDE = /[^ !#-[\]-\xff]/;
const DEEPEST = 1000;
/** More than any string can hold. A value that contains itself is measured no further. */
const ENDLESS = 2 ** 30;

/** The size of a value, found without serialising it. */
export class ValueWeight {
  /** Of its objects and lists. */
  structure = 0;
  #characters = 0;
  #wide = false;

  constructor(value: unknown) {
    this.#add(value, 0);
  }

  /** Of its JSON. One character past Latin-1 makes V8 store every character of a string in two bytes. */
  get text(): number {
    return this.#wide ? this.#characters * 2 : this.#characters;
  }

  #add(value: unknown, depth: number): void {
    this.#characters += 2;
    if (typeof value === 'string') this.#addString(value);
    else if (typeof value !== 'object' || value === null || this.#characters > ENDLESS) return;
    else if (depth > DEEPEST) this.#characters += ENDLESS;
    else if (ArrayBuffer.isView(value)) this.#characters += value.byteLength;
    else if (Array.isArray(value)) {
      this.structure += CONTAINER + value.length * SLOT;
      for (const item of value) this.#add(item, depth + 1);
    } else {
      this.structure += CONTAINER;
      for (const key in value) {
        this.structure += SLOT;
        this.#characters += key.length + 3;
        this.#add((value as Record<string, unknown>)[key], depth + 1);
      }
    }
  }

  #addString(text: string): void {
    this.#characters += text.length;
    if (text.length < LONG_STRING || this.#characters > ENDLESS || !ESCAPED_OR_WIDE.test(text)) return;
    let added = 0;
    let allBits = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      allBits |= code;
      if (code === QUOTE || code === BACKSLASH) added++;
      else if (code < 32) added += code === 9 || code === 10 || code === 13 ? 1 : 5;
    }
    this.#characters += added;
    this.#wide ||= allBits > 0xff;
  }
}
