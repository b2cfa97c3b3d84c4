import { ExactNumber, isPlainObject, withNumbersAsText } from '../../base/exact-json.ts';
import { JsonPieces } from '../../base/json-text.ts';

// Inside an expression a long number is its digits as text, so that it equals the same id from anywhere else.

/** The data of one job of the sandbox, and the way to tell which texts in its result were numbers. */
export class SandboxData {
  readonly json: string;
  /** The digits of each long number in it and, if they are text elsewhere, the keys under which they are a number. */
  readonly numbers: [digits: string, keys?: string[]][] = [];
  /** For each of those, the keys under which it was a number, and whether it was also there as real text. */
  readonly #seen = new Map<string, { keys: Set<string>; alsoText: boolean }>();

  constructor(data: unknown) {
    const written = new JsonPieces(data);
    const plain = written.mayHoldLongNumbers ? withNumbersAsText(data) : { value: data, json: written.text };
    this.json = plain.json;
    if (plain.value === data) return;
    mapLeaves(data, '', (leaf, key) => {
      if (leaf instanceof ExactNumber) this.#note(leaf.digits, key);
    });
    mapLeaves(data, '', (leaf) => {
      const seen = typeof leaf === 'string' && this.#seen.get(leaf);
      if (seen) seen.alsoText = true;
    });
    this.numbers = [...this.#seen].map(([digits, { keys, alsoText }]) => (alsoText ? [digits, [...keys]] : [digits]));
  }

  #note(digits: string, key: string): void {
    const seen = this.#seen.get(digits) ?? { keys: new Set<string>(), alsoText: false };
    this.#seen.set(digits, seen);
    seen.keys.add(key);
  }

  /**
   * Digits that went in as a number come out as one. Where they were text as well, as with `id` and `id_str`, or the
   * program made text of them, only a key that held the number gives one.
   */
  read({ json, digits }: { json: string; digits?: Digits }): unknown {
    const value: unknown = JSON.parse(json);
    for (const [text, key] of digits?.parsed ?? []) this.#note(text, key);
    if (this.#seen.size === 0 && !digits?.made.length) return value;
    const [made, asText] = [new Set(digits?.made), new Set(digits?.asText)];
    return mapLeaves(value, '', (leaf, key) => {
      if (typeof leaf !== 'string') return leaf;
      const seen = this.#seen.get(leaf);
      if (!seen && !made.has(leaf)) return leaf;
      const isNumber = !(asText.has(leaf) || seen?.alsoText) || seen?.keys.has(key);
      return isNumber ? new ExactNumber(leaf) : leaf;
    });
  }
}

/** What a program did with long numbers: those that it worked out, turned into text, or parsed under some key. */
export interface Digits {
  made: string[];
  asText: string[];
  parsed: [digits: string, key: string][];
}

/** An item of a list has the list's key. */
function mapLeaves(value: unknown, key: string, change: (leaf: unknown, key: string) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapLeaves(item, key, change));
  if (!isPlainObject(value)) return change(value, key);
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, mapLeaves(inner, name, change)]));
}
