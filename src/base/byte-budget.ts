import { PatchbayError } from './errors.ts';
import { parsedWeight, SizeEstimator, type Weight } from './json-weight.ts';
import { type Limits, raiseLimit } from './limits.ts';
import { formatBytes } from './quantities.ts';
import { Shares } from './shares.ts';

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
