import { JsonText } from './json-text.ts';

/** A number or a truth value only where that loses nothing. All else is the database's own text. */
export type Cell = string | number | boolean | null;

const [NEWLINE, QUOTE, COMMA, OPEN_LIST, BACKSLASH, CLOSE_LIST] = [10, 34, 44, 91, 92, 93];
const [FALSE, NULL, TRUE] = [102, 110, 116];
const NEEDS_QUOTES = /[",\r\n]/;

const scratch = Buffer.allocUnsafeSlow(2 ** 18);

/**
 * Turns the JSON of rows into lines as PostgreSQL writes CSV: NULL is an empty field, and empty text is `""`.
 * Stored records are read with it, so what it gives for a text must never change.
 */
export function csvOfRows(json: string): string {
  const fits = json.length * 3 <= scratch.length;
  const bytes = fits ? scratch : Buffer.from(json);
  const last = (fits ? scratch.write(json) : bytes.length) - 1;
  // CSV is never the longer, so it is written over what has been read.
  let written = 0;
  for (let at = 1; at < last; at++) {
    const byte = bytes[at] as number;
    if (byte === QUOTE) {
      const start = at;
      let isPlain = true;
      for (at++; at < last && bytes[at] !== QUOTE; at++) {
        if (bytes[at] === COMMA) isPlain = false;
        else if (bytes[at] === BACKSLASH) [isPlain, at] = [false, at + 1];
      }
      if (isPlain && at > start + 1)
        for (let from = start + 1; from < at; from++) bytes[written++] = bytes[from] as number;
      else written += bytes.write(field(JSON.parse(bytes.toString('utf8', start, at + 1))), written);
    } else if (byte === CLOSE_LIST) {
      bytes[written++] = NEWLINE;
      at++;
    } else if (byte === NULL) at += 3;
    else if (byte !== OPEN_LIST) {
      bytes[written++] = byte;
      if (byte === TRUE) at += 3;
      else if (byte === FALSE) at += 4;
    }
  }
  return bytes.toString('utf8', 0, written);
}

const field = (text: string): string =>
  text === '' || NEEDS_QUOTES.test(text) ? `"${text.replaceAll('"', '""')}"` : text;

/** Rows of cells as JSON. A record that holds them need not hold their CSV too. */
export class RowsText extends JsonText<Cell[][]> {
  readonly count: number;
  #csv: string | undefined;

  constructor(text: string, count: number) {
    super(text, { longNumbers: false });
    this.count = count;
  }

  get hasCsv(): boolean {
    return !!this.#csv;
  }

  get csv(): string {
    this.#csv ??= csvOfRows(this.text);
    return this.#csv;
  }
}
