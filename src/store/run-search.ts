import { type RawBuilder, sql } from 'kysely';
import { type Db, isSqlite } from './backend.ts';
import { wholeBody } from './run-row.ts';
import { folded, formsOf, sieveFor, unescaped } from './search-text.ts';

// The database only rules out rows that cannot match, and the others are compared here.

/** All that a search looks through. */
export const SEARCHED = sql<string>`concat(id, ' ', called_on || '/' || tool || ' ', server, '/', tool, ' ', head, body)`;

/**
 * `"sku": "A-1"`, `"sku":"A-1"` and `sku: "A-1"` become the same. A value keeps its closing quote, unless it is a
 * long number, which the console shows as text.
 */
const withoutLayout = (text: string): string =>
  text.replace(/"? ?(:) ?"?| ?([,{[]) ?"?| ([}\]])|(?<=[\d.]{16})"/g, '$1$2$3');

let latest: { text: string; sieve: (record: string) => boolean } | undefined;

/** The SQL function `may_hold` of the embedded store. It is called for each row of a slice with the same text. */
export function mayHold(text: string, record: string): number {
  if (latest?.text !== text) latest = { text, sieve: sieveFor(text) };
  return Number(latest.sieve(record));
}

export class RunSearch {
  /** True of every row that matches, and of few others. */
  readonly mayMatch: RawBuilder<boolean>;
  /** What was typed may be a value, or the JSON that the record shows for it. */
  readonly #texts: string[];

  constructor(db: Db, typed: string, searcher?: string) {
    const trimmed = typed.trim();
    const value = folded(unescaped(trimmed));
    this.#texts = [...new Set([folded(trimmed), value])];
    const holds = isSqlite(db) ? sql`may_hold(${value}, ${SEARCHED})` : likePatterns(value);
    const isShown = searcher ? sql`(caller_id = ${searcher} or head not like '%"personal":true%')` : sql`true`;
    this.mayMatch = sql<boolean>`${holds} and ${isShown}`;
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

/** What may stand in a row in another form: all but digits and ASCII letters, and the letters that folding can make. */
const UNSURE = /(?:[^a-z\d]|[fis]|(?<=f)l|(?<=s)t)+/g;

/** For PostgreSQL: what is sure to stand in the row as it is, and the first other letter in each of its spellings. */
function likePatterns(value: string): RawBuilder<unknown> {
  const holds = (pattern: string) => sql`lower(${SEARCHED}) like ${`%${pattern}%`}`;
  const letter = /[^\0-\x7f]/u.exec(value)?.[0];
  const holdsLetter = letter ? sql.join(spellingsOf(letter).map(holds), sql` or `) : sql`true`;
  return sql`${holds(value.replace(UNSURE, '%'))} and (${holdsLetter})`;
}

function spellingsOf(letter: string): string[] {
  const forms = formsOf(letter);
  const escaped = (form: string) =>
    form.replace(/[^\0-\x7f]/g, (unit) => `%u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  const withSmallAscii = (form: string) => form.replace(/[A-Z]/g, (capital) => capital.toLowerCase());
  return [...new Set([...forms, ...forms.map(escaped)].map(withSmallAscii))];
}
