import { PatchbayError } from './errors.ts';
import { closingQuote, ExactNumber, exactNumber } from './exact-json.ts';
import { Shares } from './in-flight.ts';
import { isPayload, type Payload, QuotedText, unparsed } from './json-text.ts';
import { type Limits, raiseLimit } from './limits.ts';
import { formatBytes } from './quantities.ts';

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
function parsedWeight(json: string): number {
  const outerShapes: number[] = [];
  let shape = SEED;
  let weight = 0;
  let exactNumbers = 0;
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
      if ((!plain || at - start >= 15) && exactNumber(json.slice(start, at + 1)) instanceof ExactNumber) exactNumbers++;
    }
  }
  // A value with such numbers is copied when they are turned into text.
  return exactNumbers > 0 ? weight * 2 + exactNumbers * EXACT_NUMBER : weight;
}

/** Shorter strings are not worth looking into. */
const LONG_STRING = 1000;
const ESCAPED_OR_WIDE = /[^ !#-[\]-\xff]/;
const WIDE = /[^\0-\xff]/;
const DEEPEST = 1000;
/** More than any string can hold. A value that contains itself is measured no further. */
const ENDLESS = 2 ** 30;

/** Past this many characters a value is remembered, so that a loop which passes it on does not weigh it each time. */
const LARGE = 20_000;
const REMEMBERED_DEPTH = 3;
const REMEMBERED_STRINGS = 4;

interface Weight {
  /** Of its JSON. */
  text: number;
  /** Of its objects and lists. */
  structure: number;
}

interface Tally {
  characters: number;
  structure: number;
  /** How many of its strings have a character past Latin-1. */
  wide: number;
}

/** Finds the size of one request's values without serialising them. */
class SizeEstimator {
  #characters = 0;
  #structure = 0;
  #wide = 0;
  #objects: WeakMap<object, Tally> | undefined;
  /** The latest large strings. A string cannot be a weak key, so the whole list is held weakly. */
  #strings: WeakRef<{ text: string; tally: Tally }[]> | undefined;

  weigh(value: unknown): Weight {
    this.#characters = this.#structure = this.#wide = 0;
    this.#add(value, 0);
    // One wide character makes V8 store every character of the JSON in two bytes.
    return { text: this.#characters * (this.#wide > 0 ? 2 : 1), structure: this.#structure };
  }

  #add(value: unknown, depth: number): void {
    this.#characters += 2;
    if (this.#characters > ENDLESS) return;
    if (typeof value === 'string') this.#addString(value);
    else if (typeof value !== 'object' || value === null) return;
    else if (isPayload(value)) this.#addPayload(value, depth);
    else this.#addObject(unparsed(value), depth);
  }

  #addTally({ characters, structure, wide }: Tally): void {
    this.#characters += characters;
    this.#structure += structure;
    this.#wide += wide;
  }

  #addString(text: string): void {
    if (text.length < LONG_STRING) {
      this.#characters += text.length;
      return;
    }
    this.#addTally(text.length > LARGE ? this.#rememberedTally(text) : tallyOf(text));
  }

  #rememberedTally(text: string): Tally {
    const recent = this.#strings?.deref() ?? [];
    const known = recent.find((entry) => entry.text === text);
    if (known) return known.tally;
    const tally = tallyOf(text);
    this.#strings = new WeakRef([{ text, tally }, ...recent.slice(0, REMEMBERED_STRINGS - 1)]);
    return tally;
  }

  /** Its structure is taken when it is parsed, and from then on is counted as any value's. */
  #addPayload(payload: Payload, depth: number): void {
    if (payload instanceof QuotedText) this.#addText(payload.value);
    else if (payload.isParsed) this.#add(payload.value, depth);
    else this.#addText(payload.text);
  }

  #addText(text: string): void {
    this.#characters += text.length;
    if (WIDE.test(text)) this.#wide++;
  }

  #addObject(value: object, depth: number): void {
    const known = depth < REMEMBERED_DEPTH && this.#objects?.get(value);
    if (known) {
      this.#addTally(known);
      return;
    }
    const characters = this.#characters;
    const structure = this.#structure;
    const wide = this.#wide;
    this.#structure += CONTAINER;
    if (depth > DEEPEST) this.#characters += ENDLESS;
    else if (ArrayBuffer.isView(value)) this.#characters += value.byteLength;
    else if (Array.isArray(value)) {
      this.#structure += value.length * SLOT;
      for (const item of value) this.#add(item, depth + 1);
    } else {
      for (const key in value) {
        this.#structure += SLOT;
        this.#characters += key.length + 3;
        this.#add((value as Record<string, unknown>)[key], depth + 1);
      }
    }
    if (depth >= REMEMBERED_DEPTH || this.#characters - characters <= LARGE) return;
    this.#objects ??= new WeakMap();
    this.#objects.set(value, {
      characters: this.#characters - characters,
      structure: this.#structure - structure,
      wide: this.#wide - wide,
    });
  }
}

function tallyOf(text: string): Tally {
  let characters = text.length;
  let allBits = 0;
  for (let at = text.search(ESCAPED_OR_WIDE); at >= 0 && at < text.length; at++) {
    const code = text.charCodeAt(at);
    allBits |= code;
    if (code === QUOTE || code === BACKSLASH) characters++;
    else if (code < 32) characters += code === 9 || code === 10 || code === 13 ? 1 : 5;
  }
  return { characters, structure: 0, wide: allBits > 0xff ? 1 : 0 };
}

/** Data is in memory this many times at worst: as it came, parsed, as a result's text, and in the reply and the record. */
const COPIES = 6;
/** What parsing a shorter text allocates is lost among a call's other objects. */
const WORTH_WEIGHING = 500;
const RETRY_AFTER_MS = 1000;

/** What a request costs before any of its data: its headers, its call and the promises that wait for it. */
export const REQUEST_BYTES = 16_384;

/** One for the process, as the heap is. */
const memory = new Shares();

export const bytesInFlight = (caller?: string): number => (caller === undefined ? memory.used : memory.heldBy(caller));

interface Account {
  limits: Limits;
  caller: string;
  /** How many have yet to call `release`. */
  users: number;
  estimator: SizeEstimator | undefined;
}

/**
 * What one request holds of `limits.bytesInFlight`, or what a part of it does, such as a step. Each method that takes
 * throws `overloaded` past the caller's share, or `limit_exceeded` if the request could not fit even by itself.
 */
export class Allowance {
  readonly #account: Account;
  readonly #parent: Allowance | undefined;
  readonly #root: Allowance;
  /** With what its parts hold. */
  #held = 0;
  #ended = false;

  static open(limits: Limits, caller: string): Allowance {
    return new Allowance({ limits, caller, users: 1, estimator: undefined }, undefined);
  }

  private constructor(account: Account, parent: Allowance | undefined) {
    this.#account = account;
    this.#parent = parent;
    this.#root = parent ? parent.#root : this;
  }

  /** For this many bytes of a request, a reply or rows, as they arrive. */
  take(bytes: number): void {
    this.reserve(bytes * COPIES);
  }

  /** Before parsing JSON whose bytes have been taken. */
  takeParsed(json: string): void {
    if (json.length >= WORTH_WEIGHING) this.reserve(parsedWeight(json));
  }

  /** Before copying a value's objects and lists. The copy shares its strings. */
  takeCopy(value: unknown): void {
    this.reserve(this.#weigh(value).structure);
  }

  /** For memory that is not copied. */
  reserve(bytes: number): void {
    // Work that was abandoned may go on for a moment, and nothing would give back what it took.
    if (!this.#isOpen()) return;
    const { limits, caller } = this.#account;
    if (!memory.take(caller, bytes, limits.bytesInFlight)) throw refusal(this.#root.#held + bytes, limits);
    this.#add(bytes);
  }

  /** For a value that has been made, perhaps of data that was taken already: only what is lacking is taken. */
  cover(value: unknown): void {
    const { text, structure } = this.#weigh(value);
    this.#holdAtLeast(text * COPIES + structure);
  }

  /** For work whose data is dropped before the request ends. */
  part(): Allowance {
    return new Allowance(this.#account, this);
  }

  /** Ends a part. What it took is given back, except for the value that outlives it. */
  end(kept?: unknown): void {
    if (!this.#isOpen()) return;
    const weight = kept === undefined ? undefined : this.#weigh(kept);
    const copies = weight ? weight.text * COPIES : 0;
    this.#giveBack(this.#held - copies - (weight?.structure ?? 0));
    this.#ended = true;
    // Its structure is not asked of the parent: a step often passes on objects that are counted already.
    if (this.#parent) this.#parent.#holdAtLeast(copies);
  }

  /** Keeps the whole request's allowance until one more `release`, for work that may outlast its opener. */
  retain(): this {
    this.#account.users++;
    return this;
  }

  release(): void {
    if (--this.#account.users === 0) this.#root.#giveBack(this.#root.#held);
  }

  #weigh(value: unknown): Weight {
    this.#account.estimator ??= new SizeEstimator();
    return this.#account.estimator.weigh(value);
  }

  #isOpen(): boolean {
    return !this.#ended && (this.#parent ? this.#parent.#isOpen() : this.#account.users > 0);
  }

  #holdAtLeast(bytes: number): void {
    if (bytes > this.#held) this.reserve(bytes - this.#held);
  }

  #giveBack(bytes: number): void {
    if (bytes <= 0) return;
    memory.giveBack(this.#account.caller, bytes);
    this.#add(-bytes);
  }

  #add(bytes: number): void {
    this.#held += bytes;
    if (this.#parent) this.#parent.#add(bytes);
  }
}

function refusal(needed: number, limits: Limits): PatchbayError {
  const largest = Shares.largest(limits.bytesInFlight);
  const remedy = `${raiseLimit('bytesInFlight')} By default it follows Node.js's --max-old-space-size.`;
  if (needed > largest) {
    const cause = `This data needs more than the ${formatBytes(largest)} of memory that one caller may hold.`;
    return new PatchbayError('limit_exceeded', `${cause} Send or ask for less at a time. ${remedy}`);
  }
  const cause = 'Patchbay has no memory to spare for this data while other requests are in flight. Try again soon.';
  return new PatchbayError('overloaded', `${cause} ${remedy}`, { retryAfterMs: RETRY_AFTER_MS });
}
