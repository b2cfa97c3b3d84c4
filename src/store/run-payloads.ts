import { parseJson, writeJson } from '../base/exact-json.ts';
import type { Piece } from '../base/json-pieces.ts';
import { JoinedText, JsonPieces } from '../base/json-pieces.ts';
import { type JsonText, QuotedText } from '../base/json-text.ts';
import { csvOfRows, RowsText } from '../base/rows-text.ts';
import type { RunRecord } from './run-record.ts';

// A large value often stands in a record several times: as a step's output, as the next one's input, and twice in the
// result. A body holds it once, under `payloads`, and a name in each of its places:
//
//   {"result":{"content":[{"type":"text","text":"TAG:0"}],"structuredContent":"TAG:1"}, …,
//    "payloads":{"TAG=0":"TAG:1:text","TAG=1":[…]},"payloadTag":"TAG"}
//
// Inside a string, `TAG:1:csv` stands for those rows as CSV. The tag is random, so no data can pass for a name.

const ENDING = /,"payloadTag":"([\w-]+)"}$/;
const LONGEST_ENDING = 60;

const COMPARED = 8;

/** The names of texts. A `Map` would read each one through for its hash; this compares the latest few of its length. */
class Names {
  readonly #byLength = new Map<number, { text: string; name: string }[]>();

  get(text: string): string | undefined {
    return this.#byLength.get(text.length)?.find((entry) => entry.text === text)?.name;
  }

  set(text: string, name: string): string {
    this.#byLength.set(text.length, [{ text, name }, ...(this.#byLength.get(text.length)?.slice(0, COMPARED) ?? [])]);
    return name;
  }
}

/** Writes the body of one record. */
export class BodyWriter {
  #tag: string | undefined;
  /** The JSON of each payload, or a long string that is yet to be written. */
  readonly #payloads: (string | QuotedText)[] = [];
  #texts: Names | undefined;
  #strings: Names | undefined;
  #tables: { csv: string; name: string }[] | undefined;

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
    let payloads = '';
    for (const [index, payload] of this.#payloads.entries())
      payloads += `${index > 0 ? ',' : ''}"${this.#tag}=${index}":${typeof payload === 'string' ? payload : this.#jsonOf(payload)}`;
    return `{${fields},"payloads":{${payloads}},"payloadTag":"${this.#tag}"}`;
  }

  #jsonOf(string: QuotedText): string {
    const name = this.#texts?.get(string.value);
    if (name) return `"${name}:text"`;
    const { value } = string;
    for (const { csv, name } of this.#tables ?? []) {
      const at = value.indexOf(csv);
      if (at >= 0) return JSON.stringify(`${value.slice(0, at)}${name}:csv${value.slice(at + csv.length)}`);
    }
    return string.text;
  }

  #text(payload: JsonText): string {
    this.#texts ??= new Names();
    const name = this.#texts.get(payload.text);
    if (name) return name;
    // Its only piece may be the same text.
    const json = payload instanceof JoinedText ? this.write(payload.pieces) : payload.text;
    const added = this.#texts.get(payload.text) ?? this.#texts.set(payload.text, this.#add(json));
    if (payload instanceof RowsText && payload.hasCsv)
      this.#tables = [{ csv: payload.csv, name: added }, ...(this.#tables?.slice(0, COMPARED) ?? [])];
    return added;
  }

  #string(payload: QuotedText): string {
    this.#strings ??= new Names();
    return this.#strings.get(payload.value) ?? this.#strings.set(payload.value, this.#add(payload));
  }

  #add(payload: string | QuotedText): string {
    this.#tag ??= crypto.randomUUID().slice(-12);
    return `${this.#tag}:${this.#payloads.push(payload) - 1}`;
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
  const [ending = '', tag] = ENDING.exec(body.slice(-LONGEST_ENDING)) ?? [];
  if (!tag) return body;
  const [start = '', ...payloads] = body.slice(0, -ending.length - 1).split(new RegExp(`[{,]"${tag}=\\d+":`));
  const name = new RegExp(`"${tag}:(\\d+)(:text)?"|${tag}:(\\d+):csv`, 'g');
  const filled = (json: string): string =>
    json.replace(name, (_name, index: string, asText?: string, rows?: string) => {
      if (rows) return JSON.stringify(csvOfRows(payloads[Number(rows)] ?? '[]')).slice(1, -1);
      const payload = filled(payloads[Number(index)] ?? 'null');
      return asText ? JSON.stringify(payload) : payload;
    });
  return `${filled(start.slice(0, -',"payloads":'.length))}}`;
}
