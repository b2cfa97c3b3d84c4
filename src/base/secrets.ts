import { credentialsIn, isOrdinaryText } from './credentials.ts';
import { ExactNumber, isPlainObject, parseJson, writeJson } from './exact-json.ts';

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
      const applying = [...this.#known].filter(([, secret]) => applies(secret));
      // Each caller's own tokens are added to every mask that differs, so equal ones are one object.
      const isAll = files && applying.length === this.#known.size;
      mask = isAll ? this.maskFor() : new Mask(applying.map(([value, { label }]) => [value, label]));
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

/** A shorter secret turns up by chance inside other words, so it is masked only where it stands alone. */
const NEVER_BY_CHANCE = { word: 12, other: 8 };
const HTML_NAMES: Record<string, string> = { '&': 'amp', '<': 'lt', '>': 'gt', '"': 'quot', "'": 'apos' };

/** Puts labels in place of a fixed set of secrets, however JSON, a URL or HTML has escaped them. */
export class Mask {
  readonly #secrets: [value: string, label: string][];
  readonly #labels: string[];
  readonly #words: Set<string>;
  /** The longest part of each secret that no escaping changes. Looking for these is much quicker than the pattern. */
  readonly #anchors: string[];
  #madeAnywhere: RegExp | undefined;
  #madePattern: RegExp | undefined;
  #sums: WeakMap<Mask, Mask> | undefined;
  #lastAddedTo: Mask | undefined;
  #lastSum: Mask = this;

  constructor(secrets: [value: string, label: string][]) {
    const longestFirst = secrets.toSorted(([a], [b]) => b.length - a.length);
    const values = longestFirst.map(([value]) => value);
    this.#secrets = longestFirst;
    this.#labels = longestFirst.map(([, label]) => label);
    this.#words = new Set(values.filter(isOrdinaryText));
    this.#anchors = values.map((value) => value.split(/[^A-Za-z\d]/).reduce((a, b) => (b.length > a.length ? b : a)));
  }

  /** Made on first need: each caller with a token of their own has masks, and most never meet an anchor. */
  get #anywhere(): RegExp {
    this.#madeAnywhere ??= new RegExp(this.#secrets.map(([value]) => escapedForms(value)).join('|'));
    return this.#madeAnywhere;
  }

  get #pattern(): RegExp {
    if (this.#madePattern) return this.#madePattern;
    const groups = this.#secrets.map(([value]) =>
      value.length < (this.#words.has(value) ? NEVER_BY_CHANCE.word : NEVER_BY_CHANCE.other)
        ? `(?:(?<![A-Za-z\\d])|(?<=%[\\dA-F]{2}|\\\\[nrt]))(${escapedForms(value)})(?![A-Za-z\\d])`
        : `(${escapedForms(value)})`,
    );
    // A label is matched so as to be left as it is, which makes masking twice the same as once.
    this.#madePattern = new RegExp([...groups, ...new Set(this.#labels.map(literally))].join('|'), 'g');
    return this.#madePattern;
  }

  /** The mask for the other's secrets and these. It is made once for each other. */
  addedTo(other: Mask): Mask {
    if (other === this.#lastAddedTo) return this.#lastSum;
    this.#sums ??= new WeakMap();
    let sum = this.#sums.get(other);
    if (!sum) {
      sum = new Mask([...other.#secrets, ...this.#secrets]);
      this.#sums.set(other, sum);
    }
    this.#lastAddedTo = other;
    this.#lastSum = sum;
    return sum;
  }

  /** False only if there is nothing to mask in this text, or in the value that it is the JSON of. */
  mayFind(text: string): boolean {
    return this.#anchors.some((anchor) => text.includes(anchor)) && this.#anywhere.test(text);
  }

  /** The secrets that stand in this text. */
  foundIn(text: string): [value: string, label: string][] {
    if (!this.mayFind(text)) return [];
    const found = new Set(Array.from(text.matchAll(this.#pattern), ([, ...groups]) => groups.findIndex(Boolean)));
    return this.#secrets.filter((_secret, index) => found.has(index));
  }

  text(text: string): string {
    if (!this.mayFind(text)) return text;
    return text.replace(this.#pattern, (found, ...groups: unknown[]) => {
      return this.#labels[groups.findIndex((group) => group !== undefined)] ?? found;
    });
  }

  value<Value>(value: Value): Value {
    const json = writeJson(value);
    return this.mayFind(json) ? (this.#inside(parseJson(json)) as Value) : value;
  }

  json(json: string): string {
    return this.mayFind(json) ? writeJson(this.#inside(parseJson(json))) : json;
  }

  #inside(value: unknown): unknown {
    if (typeof value === 'string') return this.text(value);
    if (Array.isArray(value)) return value.map((item) => this.#inside(item));
    if (isPlainObject(value)) {
      const keyOf = (key: string): string => (this.#words.has(key) ? key : this.text(key));
      return Object.fromEntries(Object.entries(value).map(([key, inner]) => [keyOf(key), this.#inside(inner)]));
    }
    if (typeof value !== 'number' && !(value instanceof ExactNumber)) return value;
    const masked = this.#words.has(String(value)) ? '' : this.text(String(value));
    return /^\[[^[]*\]$/.test(masked) ? masked : value;
  }
}

const literally = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
const hex = (code: number, width: number): string =>
  code
    .toString(16)
    .padStart(width, '0')
    .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);

/** JSON inside JSON doubles its backslashes at each level. */
const BACKSLASHES = '\\\\{1,8}';

function escapedForms(secret: string): string {
  return secret.replace(/[^A-Za-z\d]/gu, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const forms = [
      `(?:${BACKSLASHES})?${literally(character)}`,
      [...Buffer.from(character)].map((byte) => `%(?:25)?${hex(byte, 2)}`).join(''),
      character.replace(/./gs, (unit) => `${BACKSLASHES}u${hex(unit.charCodeAt(0), 4)}`),
      `&#(?:0*${code}|x0*${hex(code, 1)});`,
    ];
    if (character === ' ') forms.push('\\+');
    if (/[\n\r\t]/.test(character)) forms.push(BACKSLASHES + JSON.stringify(character)[2]);
    if (character in HTML_NAMES) forms.unshift(`&${HTML_NAMES[character]};`);
    return `(?:${forms.join('|')})`;
  });
}
