import { type RawBuilder, SqliteAdapter, sql } from 'kysely';
import type { Db } from './backend.ts';
import { wholeBody } from './run-payloads.ts';

// Neither database can ignore case beyond ASCII, and a record's JSON is spaced and escaped as its client wrote it.
// So the database only rules out rows that cannot match, and the others are compared here.

/** All that a search looks through. */
export const SEARCHED = sql<string>`concat(id, ' ', called_on || '/' || tool || ' ', server, '/', tool, ' ', head, body)`;

/** JSON inside a JSON string has its escapes escaped again. */
const ESCAPE = /\\(?:\\{0,3}u([\da-f]{4})|(.))/gi;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t', b: '\b', f: '\f' };

const unescaped = (json: string): string =>
  json.replace(ESCAPE, (_escape, code: string | undefined, letter: string) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPED[letter] ?? letter),
  );

/** One form for all the ways to write a text's letters and spaces. Going through capitals joins ß with ss, and ı with i. */
const folded = (text: string): string =>
  text
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .replaceAll('ς', 'σ')
    .replaceAll('i\u0307', 'i')
    .normalize()
    .replace(/\s+/g, ' ');

/**
 * `"sku": "A-1"`, `"sku":"A-1"` and `sku: "A-1"` become the same. A value keeps its closing quote, unless it is a
 * long number, which the console shows as text.
 */
const withoutLayout = (text: string): string =>
  text.replace(/"? ?(:) ?"?| ?([,{[]) ?"?| ([}\]])|(?<=[\d.]{16})"/g, '$1$2$3');

/** What may stand in a row in another form: all but digits and ASCII letters, and the letters that folding can make. */
const UNSURE = /(?:[^a-z\d]|[fis]|(?<=f)l|(?<=s)t)+/g;

export class RunSearch {
  /** True of every row that matches, and of few others. */
  readonly mayMatch: RawBuilder<boolean>;
  /** What was typed may be a value, or the JSON that the record shows for it. */
  readonly #texts: string[];

  constructor(db: Db, typed: string, searcher?: string) {
    // SQLite's `like` ignores the case of ASCII by itself.
    const searched = db.getExecutor().adapter instanceof SqliteAdapter ? SEARCHED : sql`lower(${SEARCHED})`;
    const holds = (pattern: string) => sql`${searched} like ${`%${pattern}%`}`;
    const trimmed = typed.trim();
    const value = folded(unescaped(trimmed));
    this.#texts = [...new Set([folded(trimmed), value])];
    const letter = /[^\0-\x7f]/u.exec(value)?.[0];
    const holdsLetter = letter ? sql.join(spellingsOf(letter).map(holds), sql` or `) : sql`true`;
    const isShown = searcher ? sql`(caller_id = ${searcher} or head not like '%"personal":true%')` : sql`true`;
    this.mayMatch = sql<boolean>`${holds(value.replace(UNSURE, '%'))} and (${holdsLetter}) and ${isShown}`;
  }

  matches(searched: string): boolean {
    const record = folded(unescaped(wholeBody(searched)));
    if (this.#texts.some((text) => record.includes(text))) return true;
    const fields = this.#texts
      .filter((text) => /[:,{}[\]]/.test(text))
      .map((text) => withoutLayout(`,${text}`).slice(1));
    if (fields.length === 0) return false;
    const bare = withoutLayout(record);
    return fields.some((text) => bare.includes(text));
  }
}

let withCase: string[] | undefined;

/** Several may fold to one letter, as Σ and ς do to σ, and the sign µ to μ. */
function lettersWithCase(): string[] {
  withCase ??= Array.from({ length: 0x1f000 }, (_, code) => String.fromCodePoint(code)).filter((letter) =>
    /\p{Changes_When_Casemapped}/u.test(letter),
  );
  return withCase;
}

/** A letter in each case, whole or with its accents apart, as it is or escaped. */
function spellingsOf(letter: string): string[] {
  const cases = [letter, ...lettersWithCase().filter((other) => folded(other).includes(letter))];
  const forms = cases.flatMap((form) => [form.normalize('NFC'), form.normalize('NFD')]);
  const escaped = (form: string) =>
    form.replace(/[^\0-\x7f]/g, (unit) => `%u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const withSmallAscii = (form: string) => form.replace(/[A-Z]/g, (capital) => capital.toLowerCase());
  return [...new Set([...forms, ...forms.map(escaped)].map(withSmallAscii))];
}
