import { ExactNumber, nestsDeeperThan, parseJson, writeJson } from '../base/exact-json.ts';
import { isPayload, parsed } from '../base/json-text.ts';
import { isPlainObject, type PlainObject } from '../base/plain-object.ts';
import type { RunRow } from '../store/tables.ts';

const SENSITIVE_MARK = '[sensitive]';

/** A shorter value is masked under its own name only: as part of a text it would match everywhere. */
const SHORTEST = 3;
/** JSON in a text that nests deeper is not looked into, and so is masked whole. */
const DEEPEST_JSON = 200;
/** Words of the protocol and of errors, which say what a thing is and hold no data. */
const LABELS = new Set(['type', 'code', 'method', 'jsonrpc', 'mimeType', 'role', 'step', 'startedAt']);
/** The parts of a record that are data through and through. */
const DATA = new Set(['arguments', 'structuredContent', 'details']);

const isNumber = (value: unknown): boolean => typeof value === 'number' || value instanceof ExactNumber;

/** A table has the names of its fields in `columns`, and each row is a list of cells. */
function withCells(value: PlainObject, change: (cell: unknown, column: string) => unknown): PlainObject {
  const { columns } = value;
  const rows = Array.isArray(columns) && parsed(value.rows);
  if (!Array.isArray(columns) || !Array.isArray(rows)) return value;
  const changed = (row: unknown): unknown =>
    Array.isArray(row) ? row.map((cell, at) => change(cell, String(columns[at]))) : row;
  return { ...value, rows: rows.map(changed) };
}

/** Masks named fields in a record, and their values wherever else they turn up: in a URL, a sentence or an error. */
export class SensitiveFields {
  readonly #names = new Set<string>();
  readonly #values = new Set<string>();
  /** The lengths of the values by how they start, longest first, so that one pass over a text finds them all. */
  readonly #lengths = new Map<string, number[]>();

  add(names: string[]): this {
    for (const name of names) this.#names.add(name.toLowerCase());
    return this;
  }

  /** What it has learned, for a run that goes on in another process. */
  get known(): { names: string[]; values: string[] } {
    return { names: [...this.#names], values: [...this.#values] };
  }

  /** Notes the values of the sensitive fields in it. */
  learn(value: unknown, isSensitive = false): void {
    if (isPayload(value)) this.learn(value.value, isSensitive);
    else if (isPlainObject(value) || Array.isArray(value)) {
      const named = Array.isArray(value) ? value : withCells(value, (cell, column) => ({ [column]: cell }));
      for (const [key, inner] of Object.entries(named)) this.learn(inner, isSensitive || this.#isNamed(key));
    } else if (isSensitive && (typeof value === 'string' || isNumber(value))) this.#remember(String(value));
    else if (typeof value === 'string') this.learn(this.#jsonIn(value));
  }

  hide(value: unknown): unknown {
    if (isNumber(value)) return this.#values.has(String(value)) ? SENSITIVE_MARK : value;
    if (typeof value === 'string') {
      if (this.#mayHoldJson(value) && nestsDeeperThan(value, DEEPEST_JSON)) return SENSITIVE_MARK;
      const json = this.#jsonIn(value);
      return json ? writeJson(this.hide(json)) : this.#hideInText(value);
    }
    if (Array.isArray(value)) return value.map((item) => this.hide(item));
    if (!isPlainObject(value)) return value;
    // The start of a long value may end in the middle of a sensitive one.
    if (isPlainObject(value.$shortened)) return { $shortened: { ...value.$shortened, start: undefined } };
    const masked = withCells(value, (cell, column) => (this.#isNamed(column) ? SENSITIVE_MARK : cell));
    return Object.fromEntries(
      Object.entries(masked).map(([key, inner]) => [
        this.#hideInText(key),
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

  #remember(value: string): void {
    if (value.length < SHORTEST || this.#values.has(value)) return;
    const formEncoded = new URLSearchParams({ v: value }).toString().slice(2);
    const pathEncoded = encodeURIComponent(Buffer.from(value).toString());
    const inCsv = value.replaceAll('"', '""');
    for (const form of [value, formEncoded, pathEncoded, JSON.stringify(value).slice(1, -1), inCsv]) {
      this.#values.add(form);
      const start = form.slice(0, SHORTEST);
      const lengths = this.#lengths.get(start) ?? [];
      if (lengths.includes(form.length)) continue;
      this.#lengths.set(
        start,
        [...lengths, form.length].sort((a, b) => b - a),
      );
    }
  }

  #hideInText(text: string): string {
    let masked = '';
    let copiedTo = 0;
    for (let at = 0; at + SHORTEST <= text.length; at++) {
      const lengths = this.#lengths.get(text.slice(at, at + SHORTEST));
      const length = lengths?.find((candidate) => this.#values.has(text.slice(at, at + candidate)));
      if (!length) continue;
      masked += text.slice(copiedTo, at) + SENSITIVE_MARK;
      copiedTo = at + length;
      at = copiedTo - 1;
    }
    return masked + text.slice(copiedTo);
  }
}
