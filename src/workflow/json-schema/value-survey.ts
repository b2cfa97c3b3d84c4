import { ExactNumber } from '../../base/exact-json.ts';

/** One member of an object or a list. */
export interface Slot {
  holder: object;
  key: string | number;
  value: unknown;
}

/** What decides how a value is checked against a schema, found in one walk. */
export class ValueSurvey {
  values = 0;
  characters = 0;
  depth = 0;
  readonly longNumbers: Slot[] = [];
  /** Plain whole numbers past 2^53, which a client written in JavaScript may have rounded. */
  readonly unsafeIntegers: Slot[] = [];

  constructor(holder: object) {
    this.#walk(holder, 0);
  }

  #walk(holder: object, depth: number): void {
    if (depth > this.depth) this.depth = depth;
    if (Array.isArray(holder)) {
      for (let index = 0; index < holder.length; index++) this.#note(holder, index, holder[index], depth);
      return;
    }
    for (const key in holder) {
      this.characters += key.length;
      this.#note(holder, key, (holder as Record<string, unknown>)[key], depth);
    }
  }

  #note(holder: object, key: string | number, value: unknown, depth: number): void {
    this.values++;
    if (typeof value === 'string') this.characters += value.length;
    else if (typeof value === 'number') {
      if (Math.abs(value) > Number.MAX_SAFE_INTEGER) this.unsafeIntegers.push({ holder, key, value });
    } else if (value instanceof ExactNumber) this.longNumbers.push({ holder, key, value });
    else if (typeof value === 'object' && value !== null) this.#walk(value, depth + 1);
  }
}

/** Does the work, which must not wait for anything, with stand-ins in these slots. */
export function withStandIns<Result>(slots: Slot[], standIn: (value: unknown) => unknown, work: () => Result): Result {
  for (const { holder, key, value } of slots) Reflect.set(holder, key, standIn(value));
  try {
    return work();
  } finally {
    for (const { holder, key, value } of slots) Reflect.set(holder, key, value);
  }
}
