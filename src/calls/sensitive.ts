import {
  ExactNumber,
  isPlainObject,
  nestsDeeperThan,
  type PlainObject,
  parseJson,
  writeJson,
} from '../base/exact-json.ts';
import { isPayload, parsed } from '../base/json-text.ts';
import type { RunRow } from '../store/tables.ts';
import { useInStatement } from './sensitive-statements.ts';
import { SENSITIVE_MARK, SensitiveValues } from './sensitive-values.ts';

/** JSON in a text that nests deeper is not looked into, and so is masked whole. */
const DEEPEST_JSON = 200;
/** Words of the protocol and of errors, which say what a thing is and hold no data. */
const LABELS = new Set(['type', 'code', 'method', 'jsonrpc', 'mimeType', 'role', 'step', 'startedAt']);
/** The parts of a record that are data through and through. */
const DATA = new Set(['arguments', 'structuredContent', 'details']);

const isNumber = (value: unknown): boolean => typeof value === 'number' || value instanceof ExactNumber;

const spellsOut = (source: string, key: string): boolean =>
  source.split(key).some((after, at, parts) => at > 0 && !/\w/.test(`${parts[at - 1]?.slice(-1)}${after.charAt(0)}`));

/** A table has the names of its fields in `columns`, and each row is a list of cells. */
function withCells(value: PlainObject, change: (cell: unknown, column: string) => unknown): PlainObject {
  const { columns } = value;
  const rows = Array.isArray(columns) && parsed(value.rows);
  if (!Array.isArray(columns) || !Array.isArray(rows)) return value;
  const changed = (row: unknown): unknown =>
    Array.isArray(row) ? row.map((cell, at) => change(cell, String(columns[at]))) : row;
  return { ...value, rows: rows.map(changed) };
}

function* leavesOf(value: unknown): Generator<string> {
  if (isPayload(value)) yield* leavesOf(value.value);
  else if (typeof value === 'string' || isNumber(value)) yield String(value);
  else if (isPlainObject(value) || Array.isArray(value))
    for (const inner of Object.values(value)) yield* leavesOf(inner);
}

function* keysOf(value: unknown): Generator<string> {
  if (isPayload(value)) yield* keysOf(value.value);
  else if (isPlainObject(value) || Array.isArray(value)) {
    if (!Array.isArray(value)) yield* Object.keys(value);
    for (const inner of Object.values(value)) yield* keysOf(inner);
  }
}

/** Masks named fields in a record, and their values wherever else they turn up: in a URL, a sentence or an error. */
export class SensitiveFields {
  readonly #names = new Set<string>();
  readonly #values = new SensitiveValues();

  add(names: string[]): this {
    for (const name of names) this.#names.add(name.toLowerCase());
    return this;
  }

  /** What it has learned, for a run that goes on in another process. */
  get known(): { names: string[]; values: string[] } {
    return { names: [...this.#names], values: [...this.#values.all] };
  }

  /** Notes the values of the sensitive fields in it. */
  learn(value: unknown, isSensitive = false): void {
    if (isPayload(value)) this.learn(value.value, isSensitive);
    else if (isPlainObject(value) || Array.isArray(value)) {
      const named = Array.isArray(value) ? value : withCells(value, (cell, column) => ({ [column]: cell }));
      for (const [key, inner] of Object.entries(named)) this.learn(inner, isSensitive || this.#isNamed(key));
    } else if (isSensitive && (typeof value === 'string' || isNumber(value))) this.#values.add(String(value));
    else if (typeof value === 'string') {
      for (const literal of useInStatement(value, this.#names)?.literals ?? []) this.#values.add(literal);
      this.learn(this.#jsonIn(value));
    }
  }

  /** Whatever is worked out from data that holds a sensitive value is sensitive too. A copy of another field is not. */
  learnDerived(input: unknown, output: unknown, source?: string): void {
    this.learn(input);
    const given = new Set(leavesOf(input));
    if (![...given].some((leaf) => this.#values.hideIn(leaf) !== leaf)) return;
    for (const leaf of leavesOf(output)) if (!given.has(leaf)) this.#values.add(leaf);
    if (source === undefined) return;
    // Code that groups or counts makes keys of the data.
    const named = new Set(keysOf(input));
    for (const key of new Set(keysOf(output)))
      if (!given.has(key) && !named.has(key) && !spellsOut(source, key)) this.#values.add(key);
  }

  /** So are the rows of a statement that may give a sensitive field under another name. */
  learnRows(input: unknown, output: unknown): void {
    if (!isPlainObject(input) || !isPlainObject(output) || !Object.hasOwn(output, 'rows')) return;
    const renames = (text: unknown) => typeof text === 'string' && useInStatement(text, this.#names)?.renames;
    if (Object.values(input).some(renames)) this.learn(output.rows, true);
  }

  hide(value: unknown): unknown {
    if (isNumber(value)) return this.#values.all.has(String(value)) ? SENSITIVE_MARK : value;
    if (typeof value === 'string') {
      if (this.#mayHoldJson(value) && nestsDeeperThan(value, DEEPEST_JSON)) return SENSITIVE_MARK;
      const json = this.#jsonIn(value);
      return json ? writeJson(this.hide(json)) : this.#values.hideIn(value);
    }
    if (Array.isArray(value)) return value.map((item) => this.hide(item));
    if (!isPlainObject(value)) return value;
    // The start of a long value may end in the middle of a sensitive one.
    if (isPlainObject(value.$shortened)) return { $shortened: { ...value.$shortened, start: undefined } };
    const masked = withCells(value, (cell, column) => (this.#isNamed(column) ? SENSITIVE_MARK : cell));
    return Object.fromEntries(
      Object.entries(masked).map(([key, inner]) => [
        this.#values.hideIn(key),
        this.#isNamed(key) ? SENSITIVE_MARK : this.hide(inner),
      ]),
    );
  }

  maskRow(row: RunRow): RunRow {
    const head: PlainObject = parseJson(row.head);
    const body: PlainObject & { steps: PlainObject[] } = parseJson(row.body);
    for (const { input, output, error } of [...body.steps, head])
      this.learn([input, output, isPlainObject(error) && error.details]);
    const steps = body.steps.map(({ id, kind, path, status, input, output, ...rest }) => ({
      id,
      kind,
      path,
      status,
      ...(this.#hideInFrame(rest) as PlainObject),
      input: this.hide(input),
      output: this.hide(output),
    }));
    const [request, result, error] = [body.request, body.result, head.error].map((part) => this.#hideInFrame(part));
    const notes = this.#hideInFrame({ insight: head.insight, unknownArguments: head.unknownArguments });
    return {
      ...row,
      head: writeJson({ ...head, error, ...(notes as PlainObject) }),
      body: writeJson({ ...body, request, result, steps }),
    };
  }

  /** A request, a result or an error keeps its own shape, even when a sensitive field is called `name` or `text`. */
  #hideInFrame(value: unknown): unknown {
    if (Array.isArray(value)) return value.map((item) => this.#hideInFrame(item));
    if (!isPlainObject(value)) return typeof value === 'string' ? this.hide(value) : value;
    const hidden = ([key, inner]: [string, unknown]): unknown =>
      LABELS.has(key) ? inner : DATA.has(key) ? this.hide(inner) : this.#hideInFrame(inner);
    return Object.fromEntries(Object.entries(value).map((entry) => [entry[0], hidden(entry)]));
  }

  #isNamed(key: string): boolean {
    return this.#names.has(key.toLowerCase());
  }

  /** Results and bodies often carry JSON as text. */
  #jsonIn(text: string): unknown {
    if (!this.#mayHoldJson(text) || nestsDeeperThan(text, DEEPEST_JSON)) return undefined;
    try {
      return parseJson(text);
    } catch {
      return undefined;
    }
  }

  #mayHoldJson(text: string): boolean {
    if (!/^\s*[[{]/.test(text)) return false;
    const lowered = text.toLowerCase();
    return [...this.#names].some((name) => lowered.includes(`"${name}"`));
  }
}
