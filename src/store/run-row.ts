import { isPlainObject, parseJson, quoteLongNumbers, writeJson } from '../base/exact-json.ts';
import type { Piece } from '../base/json-text.ts';
import { JoinedText, JsonPieces, JsonText, type Payload, QuotedText } from '../base/json-text.ts';
import { csvOfRows, RowsText } from '../base/rows-text.ts';
import type { RunRecord, RunSummary } from './run-record.ts';
import type { RunRow } from './tables.ts';

// A row's head is what a list shows of the run, so it stays short whatever a caller or an upstream sent.

export const PREVIEW_CHARACTERS = 200;
/** A list reads a body up to this long, and makes the preview from its request. A longer one's is in its head. */
export const SHORT_BODY = 2000;
export const LONG_HEAD = 4000;
const MESSAGE_CHARACTERS = 1000;

type Head = Pick<RunSummary, 'caller' | 'client'> & Partial<RunSummary>;

function cut<Text extends string | undefined>(text: Text, characters = PREVIEW_CHARACTERS): Text {
  if (typeof text !== 'string' || text.length <= characters) return text;
  return `${text.slice(0, characters).replace(/[\ud800-\udbff]$/, '')}…` as Text;
}

export const previewOf = (argsJson: string): string => cut(argsJson);

export const argumentsIn = (request: unknown): unknown =>
  (request as { params?: { arguments?: unknown } } | null)?.params?.arguments;

export const previewIn = (body: string): string =>
  previewOf(writeJson(argumentsIn(parseJson(wholeBody(body)).request) ?? {}));

/** The parts of a head that have no bound, each in its short form. */
function shortParts({ error, client, caller }: Head) {
  const { via, name, version, protocolVersion } = client;
  return {
    error: error && { code: error.code, message: cut(error.message, MESSAGE_CHARACTERS), step: cut(error.step) },
    client: { via, name: cut(name), version: cut(version), protocolVersion: cut(protocolVersion) },
    caller:
      writeJson(caller).length < LONG_HEAD / 2
        ? caller
        : { id: caller.id, name: cut(caller.name), email: cut(caller.email), scopes: [], claims: {} },
  };
}

/** Drops what makes a head long. */
export function shortHead(head: string): string {
  if (head.length <= LONG_HEAD) return head;
  const whole: Head = parseJson(head);
  return writeJson({ ...whole, ...shortParts(whole) });
}

/** Moves what makes a head long into the body, whose fields take the place of the head's in the whole record. */
export function withShortHead<Row extends Pick<RunRow, 'head' | 'body'>>(row: Row): Row {
  if (row.head.length <= LONG_HEAD) return row;
  const whole: Head = parseJson(row.head);
  const short = shortParts(whole);
  const moved = (Object.keys(short) as (keyof typeof short)[]).map((part) => {
    const json = writeJson(whole[part]);
    return json.length > writeJson(short[part]).length ? `"${part}":${json},` : '';
  });
  const head = writeJson({ ...whole, ...short, argsPreview: whole.argsPreview ?? previewIn(row.body) });
  return { ...row, head, body: `{${moved.join('')}${row.body.slice(1)}` };
}

// A large value often stands in a record several times: as a step's output, as the next one's input, and twice in the
// result. A body holds it once, under `payloads`, and a name in each of its places:
//
//   {"result":{"content":[{"type":"text","text":"TAG:0"}],"structuredContent":"TAG:1"}, …,
//    "payloads":{"TAG=0":"TAG:1:text","TAG=1":[…]},"payloadTag":"TAG"}
//
// `TAG:1:digits` is that value with its long numbers as text, which is how a result has them. Inside a string,
// `TAG:1:csv` stands for those rows as CSV. The tag is random, so no data can pass for a name.

const ENDING = /,"payloadTag":"([\w-]+)"}$/;
const LONGEST_ENDING = 60;
const AFTER_TAG = /^(\d+)(?::(text|digits|csv))?/;

const COMPARED = 8;

interface Named<Held> {
  readonly name: string;
  payload: Held;
}

/** Payloads by their text. A `Map` would read each one through for its hash; this compares the latest few of its length. */
class ByText<Held> {
  readonly #byLength = new Map<number, { text: string; named: Named<Held> }[]>();

  get(text: string): Named<Held> | undefined {
    return this.#byLength.get(text.length)?.find((entry) => entry.text === text)?.named;
  }

  set(text: string, named: Named<Held>): Named<Held> {
    this.#byLength.set(text.length, [{ text, named }, ...(this.#byLength.get(text.length)?.slice(0, COMPARED) ?? [])]);
    return named;
  }
}

/** Writes the body of one record. A payload is written only at the end, when all that it may be made of is known. */
export class BodyWriter {
  #tag: string | undefined;
  readonly #payloads: Named<Payload>[] = [];
  #texts: ByText<JsonText> | undefined;
  #strings: ByText<QuotedText> | undefined;
  #tables: { csv: string; name: string }[] | undefined;
  #quoted: Map<JsonText, string> | undefined;

  /** The JSON to stand in the body for these pieces. */
  write(pieces: readonly Piece[]): string {
    let json = '';
    for (const piece of pieces)
      json +=
        typeof piece === 'string'
          ? piece
          : `"${piece instanceof QuotedText ? this.#string(piece) : this.#text(piece)}"`;
    return json;
  }

  /** The parts are what `write` gave, and `draft` is plain text. */
  finish({
    request,
    result,
    steps,
    draft,
  }: Record<'request' | 'result' | 'steps', string> & { draft?: string }): string {
    const ending = draft === undefined ? '' : `,"draft":${JSON.stringify(draft)}`;
    const fields = `"request":${request},"result":${result},"steps":${steps}${ending}`;
    if (!this.#tag) return `{${fields}}`;
    // Writing a joined text adds its pieces to the list, and a string may be the text of one of those.
    const written: (string | QuotedText)[] = [];
    for (const { payload } of this.#payloads)
      written.push(payload instanceof QuotedText ? payload : this.#jsonOfText(payload));
    let payloads = '';
    for (const [index, json] of written.entries())
      payloads += `${index > 0 ? ',' : ''}"${this.#tag}=${index}":${typeof json === 'string' ? json : this.#jsonOfString(json)}`;
    return `{${fields},"payloads":{${payloads}},"payloadTag":"${this.#tag}"}`;
  }

  #jsonOfString(string: QuotedText): string {
    const same = this.#texts?.get(string.value);
    if (same) return `"${same.name}:text"`;
    const { value } = string;
    for (const { csv, name } of this.#tables ?? []) {
      const at = value.indexOf(csv);
      if (at >= 0) return JSON.stringify(`${value.slice(0, at)}${name}:csv${value.slice(at + csv.length)}`);
    }
    return string.text;
  }

  #jsonOfText(payload: JsonText): string {
    return this.#fromExact(payload.text) ?? (payload instanceof JoinedText ? this.write(payload.pieces) : payload.text);
  }

  /** The text with a name in place of another payload that it holds with long numbers as text, if there is one. */
  #fromExact(text: string): string | undefined {
    for (const { payload, name } of this.#payloads.slice(-COMPARED)) {
      if (payload instanceof QuotedText || payload.text.length >= text.length || !payload.mayHoldLongNumbers) continue;
      this.#quoted ??= new Map();
      const quoted = this.#quoted.get(payload) ?? quoteLongNumbers(payload.text);
      this.#quoted.set(payload, quoted);
      const at = quoted.length > payload.text.length ? text.indexOf(quoted) : -1;
      if (at >= 0) return `${text.slice(0, at)}"${name}:digits"${text.slice(at + quoted.length)}`;
    }
    return undefined;
  }

  #text(payload: JsonText): string {
    const isJoined = payload instanceof JoinedText;
    const only = isJoined && payload.pieces.length === 1 && payload.pieces[0];
    if (only instanceof JsonText) return this.#text(only);
    this.#texts ??= new ByText();
    const named = this.#texts.get(payload.text) ?? this.#texts.set(payload.text, this.#add(payload));
    // Its pieces may stand elsewhere by themselves.
    if (isJoined && !only) named.payload = payload;
    const { name } = named;
    if (payload instanceof RowsText && payload.hasCsv && this.#tables?.[0]?.name !== name)
      this.#tables = [{ csv: payload.csv, name }, ...(this.#tables?.slice(0, COMPARED) ?? [])];
    return name;
  }

  #string(payload: QuotedText): string {
    this.#strings ??= new ByText();
    return (this.#strings.get(payload.value) ?? this.#strings.set(payload.value, this.#add(payload))).name;
  }

  #add<Held extends Payload>(payload: Held): Named<Held> {
    this.#tag ??= crypto.randomUUID().slice(-12);
    const named = { name: `${this.#tag}:${this.#payloads.length}`, payload };
    this.#payloads.push(named);
    return named;
  }
}

/** Undoes `wholeBody`, for a body that was masked. */
export function compactBody(body: string): string {
  const writer = new BodyWriter();
  const write = (value: unknown): string => writer.write(new JsonPieces(value).pieces);
  const { request, result, steps, draft }: Pick<RunRecord, 'request' | 'result' | 'steps' | 'draft'> = parseJson(body);
  const written = steps.map(
    ({ input, output, ...facts }) =>
      `${writeJson(facts).slice(0, -1)},"input":${write(input)},"output":${write(output)}}`,
  );
  return writer.finish({ request: write(request), result: write(result), steps: `[${written.join()}]`, draft });
}

/** A stored body, or any text that ends in one, with each payload in all of its places. */
export function wholeBody(body: string): string {
  const parts = partsOf(body);
  return parts ? parts.filled(parts.outline) : body;
}

/**
 * A body parsed for a reader who needs only its request and its result's content. Elsewhere a payload is left as its name,
 * and long numbers lose digits.
 */
export function skimBody(body: string): Partial<RunRecord> {
  const parts = partsOf(body);
  if (!parts) return JSON.parse(body);
  const whole = (value: unknown) => JSON.parse(parts.filled(JSON.stringify(value ?? null)));
  const { request, result, ...rest } = JSON.parse(parts.outline);
  return {
    ...rest,
    request: whole(request),
    result: whole(isPlainObject(result) ? { content: result.content } : result),
  };
}

/** The body without its payloads, and what puts them in place of their names. `undefined` if it has none. */
function partsOf(body: string): { outline: string; filled(json: string): string } | undefined {
  const [ending = '', tag] = ENDING.exec(body.slice(-LONGEST_ENDING)) ?? [];
  if (!tag) return undefined;
  // Split at the tag, since a pattern that held it would be compiled anew for each record.
  const [start = '', ...members] = body.slice(0, -ending.length).split(`"${tag}=`);
  const payloads = members.map((member) => member.slice(member.indexOf(':') + 1, -1));
  const filled = (json: string): string => {
    const parts = json.split(`${tag}:`);
    for (let at = 1; at < parts.length; at++) {
      const [name = '', index, form] = AFTER_TAG.exec(parts[at] as string) ?? [];
      const payload = filled(payloads[Number(index)] ?? 'null');
      // Any other name is a whole string, whose quotes go with it.
      if (form !== 'csv') parts[at - 1] = (parts[at - 1] as string).slice(0, -1);
      parts[at] = inForm(payload, form) + (parts[at] as string).slice(name.length + (form === 'csv' ? 0 : 1));
    }
    return parts.join('');
  };
  return { outline: `${start.slice(0, -',"payloads":{'.length)}}`, filled };
}

function inForm(payload: string, form: string | undefined): string {
  if (form === 'csv') return JSON.stringify(csvOfRows(payload)).slice(1, -1);
  if (form === 'digits') return quoteLongNumbers(payload);
  return form ? JSON.stringify(payload) : payload;
}

/** A duration as a record holds it: to the microsecond. */
export const millisecondsSince = (began: number): number => Math.round((performance.now() - began) * 1000) / 1000;
