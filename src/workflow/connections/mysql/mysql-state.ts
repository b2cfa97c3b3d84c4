import { LRUCache } from 'lru-cache';
import { type Token, tokenize } from '../sql/tokens.ts';
import { mysqlSyntax } from './syntax.ts';

// MySQL can clear a session only by a reset, which also drops its prepared statements. So a read is followed by one
// unless it can have left nothing: it uses no variable, lock or stored function, by itself or through a view.

/** Runs our own query, and gives its rows as lists. */
type Ask = (text: string, values: string[]) => Promise<unknown[][]>;

const SESSION_WORDS = new Set(['show', 'into', 'get_lock', 'last_insert_id', 'found_rows', 'row_count']);
/** Functions of plug-ins that hold locks or settings. The catalogue does not list them. */
const PLUGIN_WORDS = /^(service_get_\w+_locks|version_tokens_\w+)$/;
const MOST_NAMES = 1000;

const nameOf = ({ type, text }: Token): string =>
  type === 'quoted' ? text.slice(1, -1).replaceAll(`${text[0]}${text[0]}`, text[0] as string) : text;

const isName = ({ type, text }: Token): boolean => type === 'word' || (type === 'quoted' && text[0] !== "'");

function touchesSession(token: Token): boolean {
  if (token.type === 'symbol') return token.text === '@' || token.text === '$' || token.text.startsWith('/*');
  const name = isName(token) ? nameOf(token).toLowerCase() : '';
  return SESSION_WORDS.has(name) || PLUGIN_WORDS.test(name);
}

/** Whether a statement's own text may set something in its session, or see what an earlier one left there. */
export const usesSession = (text: string): boolean => tokenize(text, mysqlSyntax).some(touchesSession);

/** Which reads of one database leave nothing in their session. A table may become a view, so answers are not kept long. */
export class StatelessReads {
  readonly #known = new LRUCache<string, boolean>({ max: 1000, ttl: 60_000 });

  /** Undefined until `find` has looked. */
  has(text: string): boolean | undefined {
    return this.#known.get(text);
  }

  async find(text: string, ask: Ask): Promise<boolean> {
    const stateless = await isStateless([text], new Set(), ask).catch(() => false);
    this.#known.set(text, stateless);
    return stateless;
  }
}

async function isStateless(texts: string[], seen: Set<string>, ask: Ask): Promise<boolean> {
  const tokens = texts.flatMap((text) => tokenize(text, mysqlSyntax));
  if (tokens.some(touchesSession)) return false;
  const names = [...new Set(tokens.filter(isName).map((token) => nameOf(token).toLowerCase()))].filter(
    (name) => !seen.has(name),
  );
  if (names.length === 0) return true;
  for (const name of names) seen.add(name);
  if (seen.size > MOST_NAMES) return false;
  const marks = names.map(() => '?').join();
  const found = await ask(
    `select view_definition from information_schema.views where lower(table_name) in (${marks})
      and (table_schema <> 'sys' or ${seen.has('sys')} or database() = 'sys')
    union all select '' from information_schema.routines where lower(routine_name) in (${marks})
      and routine_type <> 'PROCEDURE' and (routine_schema <> 'sys' or ${seen.has('sys')} or database() = 'sys')`,
    [...names, ...names],
  );
  // A function has no definition here, and nor has a view that the user may not look into. A view may call a
  // function that is hidden from the user, but the server writes its name in quotes.
  const definitions = found.map(([definition]) => String(definition ?? ''));
  return definitions.every((text) => text && !/`\s*\(/.test(text)) && isStateless(definitions, seen, ask);
}
