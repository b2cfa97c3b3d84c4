import { parseJson } from './exact-json.ts';
import { isPlainObject } from './plain-object.ts';

/**
 * A list or an object that stays JSON text until something looks inside it. A step may give one as its output, or as a
 * direct member of its output, such as `{ rows: new JsonText(text), changes: 0 }`.
 *
 * The text goes into replies and records as it is. It must be valid JSON on one line, with no spaces between tokens and no
 * letter or digit written as an escape, which would hide a secret from the mask. Long numbers are bare, as `writeJson` has them.
 */
export class JsonText<Value = unknown> {
  readonly text: string;
  #value: Value | undefined;

  constructor(text: string) {
    this.text = text;
  }

  get value(): Value {
    this.#value ??= parseJson(this.text) as Value;
    return this.#value;
  }

  toJSON(): Value {
    return this.value;
  }
}

/** The value itself, whether or not it came as text. */
export const parsed = <Value>(value: Value | JsonText<Value>): Value =>
  value instanceof JsonText ? value.value : value;

/** A step's output with no text left in it. */
export function parsedOutput(output: unknown): unknown {
  if (!isPlainObject(output) || !Object.values(output).some((member) => member instanceof JsonText))
    return parsed(output);
  return Object.fromEntries(Object.entries(output).map(([key, member]) => [key, parsed(member)]));
}
