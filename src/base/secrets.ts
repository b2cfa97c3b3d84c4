import { credentialsIn, isOrdinaryText } from './credentials.ts';
import { Mask } from './mask.ts';

const SHORTEST = 3;
const PASSING_KEPT = 6;

interface Secret {
  label: string;
  /** For a secret that is an ordinary word: the files that use it. In other servers' results it is just that word. */
  files: Set<string> | undefined;
}

/** The values that must not reach a caller, a model, a record or a log. */
export class Secrets {
  readonly #known = new Map<string, Secret>();
  readonly #passing = new WeakMap<object, string[]>();
  readonly #masks = new Map<string | undefined, Mask>();

  addVariable(name: string, value: string): void {
    for (const secret of credentialsIn(value, [name], true)) this.add(secret, `[secret ${name}]`);
  }

  add(value: string, label = '[secret]', file?: string): void {
    const known = this.#known.get(value);
    if (value.length < SHORTEST || (known && (!known.files || !file || known.files.has(file)))) return;
    const files = file && isOrdinaryText(value) ? new Set(known?.files).add(file) : undefined;
    this.#known.set(value, { label: known?.label ?? label, files });
    this.#masks.clear();
  }

  /** For a token that is replaced again and again: only its owner's latest few stay masked, since each costs every record. */
  addPassing(value: string, owner: object): void {
    const tokens = this.#passing.get(owner) ?? [];
    if (value.length < SHORTEST || this.#known.has(value)) return;
    this.#passing.set(owner, tokens);
    tokens.push(value);
    for (const old of tokens.splice(0, tokens.length - PASSING_KEPT)) this.#known.delete(old);
    this.add(value);
  }

  /** The mask for what a call to these files' servers shows its caller, or else the one for everything. */
  maskFor(files?: readonly string[]): Mask {
    const key = files?.join();
    let mask = this.#masks.get(key);
    if (!mask) {
      const applies = (secret: Secret): boolean =>
        !files || !secret.files || files.some((file) => secret.files?.has(file));
      mask = new Mask([...this.#known].flatMap(([value, secret]) => (applies(secret) ? [[value, secret.label]] : [])));
      this.#masks.set(key, mask);
    }
    return mask;
  }

  /** The label of a secret, if the text holds one. */
  labelIn(text: string): string | undefined {
    if (!text.includes('[secret')) return undefined;
    return [...this.#known.values()].find(({ label }) => text.includes(label))?.label;
  }

  mask(text: string): string {
    return this.maskFor().text(text);
  }

  maskValue<Value>(value: Value): Value {
    return this.maskFor().value(value);
  }

  /** Masks inside the strings of JSON text, which stays valid. */
  maskJson(json: string): string {
    return this.maskFor().json(json);
  }
}
