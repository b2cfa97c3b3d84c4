const SECRET_NAME = /key|token|secret|pass|pwd|credential|auth/i;
const PASSING_KEPT = 6;
const BARE_ORIGIN = /^https?:\/\/[^/@?#]+\/?$/;

/** The values that must not reach a record, a log line or an error message. */
export class Secrets {
  /** Each form in which a secret may appear, with what is written in its place. */
  readonly #labels = new Map<string, string>();
  /** The same forms as they look inside JSON text. */
  #inJson: string[] = [];
  readonly #passing = new WeakMap<object, string[]>();
  readonly #shortest: number;
  #pattern: RegExp | undefined;

  constructor(shortest = 4) {
    this.#shortest = shortest;
  }

  /** Masking a short or public value, such as a port or a host's address, would only garble records. */
  addVariable(name: string, value: string): void {
    if (BARE_ORIGIN.test(value) || (value.length < 8 && !SECRET_NAME.test(name))) return;
    this.add(value, `[secret ${name}]`);
  }

  add(value: string, label = '[secret]'): void {
    if (value.length < this.#shortest || this.#labels.has(value)) return;
    for (const form of formsOf(value)) this.#labels.set(form, label);
    this.#changed();
  }

  /** For a token that is replaced again and again: only its owner's latest few stay masked, since each costs every record. */
  addPassing(value: string, owner: object): void {
    const tokens = this.#passing.get(owner) ?? [];
    if (value.length < this.#shortest || tokens.includes(value)) return;
    this.#passing.set(owner, tokens);
    tokens.push(value);
    for (const form of tokens.splice(0, tokens.length - PASSING_KEPT).flatMap(formsOf)) this.#labels.delete(form);
    this.add(value);
    this.#changed();
  }

  #changed(): void {
    this.#inJson = [...this.#labels.keys()].map(escapeJson);
    this.#pattern = undefined;
  }

  mask(text: string): string {
    if (this.#labels.size === 0) return text;
    this.#pattern ??= anyOf([...this.#labels.keys()]);
    return text.replace(this.#pattern, (found) => this.#labels.get(found) ?? found);
  }

  maskValue<Value>(value: Value): Value {
    return JSON.parse(this.maskJson(JSON.stringify(value)));
  }

  /** The very same value when it holds no secret. */
  maskIfNeeded<Value>(value: Value): Value {
    if (this.#labels.size === 0) return value;
    const json = JSON.stringify(value);
    const masked = this.maskJson(json);
    return masked === json ? value : JSON.parse(masked);
  }

  /** Masks inside the strings of JSON text, which stays valid. */
  maskJson(json: string): string {
    if (!this.#inJson.some((form) => json.includes(form))) return json;
    return JSON.stringify(JSON.parse(json), (_key, value: unknown) => {
      if (typeof value === 'string') return this.mask(value);
      if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [this.mask(key), inner]));
    });
  }
}

const escapeJson = (text: string): string => JSON.stringify(text).slice(1, -1);

function formsOf(value: string): string[] {
  const formEncoded = new URLSearchParams({ v: value }).toString().slice(2);
  return [value, encodeURIComponent(value), formEncoded, escapeJson(value)];
}

function anyOf(texts: string[]): RegExp {
  const longestFirst = texts.sort((a, b) => b.length - a.length);
  return new RegExp(longestFirst.map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'g');
}
