import { Cancellation } from '../../../../base/cancellation.ts';
import { PatchbayError } from '../../../../base/errors.ts';
import { suggestName } from '../../../../base/nearest-name.ts';
import { formatDuration } from '../../../../base/quantities.ts';
import type { Connection } from '../../connection.ts';
import { type Dialect, isSqlKind } from '../dialect.ts';
import type { Queryable, SqlDatabase } from '../sql-database.ts';
import type { Transaction } from '../transaction.ts';
import { type Hiding, unmatchedPatterns } from './hiding.ts';
import { type Explorer, hasHidden, hiddenNames, type Survey, type SurveyedTable, visibleTables } from './survey.ts';

const DEFAULT_TIME_LIMIT_MS = 30_000;
/** Under load, a check is repeated after this many times as long as it took, so it costs a small part of the time. */
const CHECK_SPACING = 20;
const LONGEST_UNCHECKED_MS = 1000;
/** Row counts drift without a change to the fingerprint. */
const LONGEST_KEPT_MS = 60_000;
const MOST_NAMED = 8;

/** One reading of a database's catalogue. */
export interface Snapshot {
  survey: Survey;
  visible: SurveyedTable[];
  /** Why no statement of a caller may run. */
  objection: string | undefined;
  /** A name in `hide` that is nearly a real one, which it would leave open. */
  misspelling: string | undefined;
}

export const someOf = (names: string[], most = MOST_NAMED): string =>
  names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');

/** Why this user is too mighty for a caller's statements, as sentences. */
export function objectionToUser(survey: Survey): string | undefined {
  const exposed = hiddenNames(survey, true);
  const reasons =
    survey.powers.length > 0 || exposed.length === 0 ? survey.powers : [`can read what is hidden (${someOf(exposed)})`];
  return reasons.length > 0 ? `The database user "${survey.user}" ${reasons.join(', and ')}.` : undefined;
}

function misspellingIn({ hide }: Hiding, { tables, isPartial }: Survey): string | undefined {
  if (isPartial) return undefined;
  const { unmatched, names } = unmatchedPatterns(hide, tables);
  for (const pattern of unmatched) {
    const suggestion = suggestName(pattern, names, 2);
    if (suggestion.startsWith('Did')) return `"${pattern}" in "hide" matches nothing. ${suggestion}`;
  }
  return undefined;
}

/** A database with what is known of its catalogue, kept up to date. */
export class ExploredDatabase {
  readonly database: SqlDatabase;
  readonly dialect: Dialect;
  readonly explorer: Explorer;
  readonly hiding: Hiding;
  #known: { snapshot: Snapshot; fingerprint: string; readAt: number } | undefined;
  #trustedUntil = 0;
  #running = 0;
  #checking: Promise<Snapshot> | undefined;
  #next: Promise<Snapshot> | undefined;

  constructor(database: SqlDatabase, dialect: Dialect, explorer: Explorer) {
    this.database = database;
    this.dialect = dialect;
    this.explorer = explorer;
    this.hiding = database.hiding ?? { hide: [], reveal: [] };
  }

  /** Runs a statement's work on the current snapshot. Where nothing is hidden, those that overlap share a check for up to a second. */
  async withSnapshot<T>(
    cancellation: Cancellation,
    work: (snapshot: Snapshot) => Promise<T>,
    transaction?: Transaction,
  ): Promise<T> {
    const shared = this.#running > 0 && performance.now() < this.#trustedUntil ? this.#known?.snapshot : undefined;
    this.#running++;
    try {
      return await work(shared ?? (await this.current(cancellation, transaction)));
    } finally {
      this.#running--;
    }
  }

  current(cancellation: Cancellation, transaction?: Transaction): Promise<Snapshot> {
    // Transactions that each waited for a second connection could hold the whole pool between them.
    if (transaction) return this.#check({ query: (query) => transaction.query(query, cancellation) });
    // A check that is under way may have read the rights before they changed, so later statements share the next.
    const mustBeNew = this.#checking && this.#known && this.#hides(this.#known.snapshot);
    return cancellation.race(mustBeNew ? this.#nextCheck() : this.#sharedCheck());
  }

  #hides({ survey }: Snapshot): boolean {
    return this.hiding.hide.length > 0 || survey.tables.some(hasHidden);
  }

  #nextCheck(): Promise<Snapshot> {
    this.#next ??= Promise.allSettled([this.#checking]).then(() => {
      this.#next = undefined;
      return this.#sharedCheck();
    });
    return this.#next;
  }

  #sharedCheck(): Promise<Snapshot> {
    const began = performance.now();
    this.#checking ??= this.#check(this.database)
      .then((snapshot) => {
        const now = performance.now();
        const trustedMs = this.#hides(snapshot) ? 0 : Math.min((now - began) * CHECK_SPACING, LONGEST_UNCHECKED_MS);
        this.#trustedUntil = now + trustedMs;
        return snapshot;
      })
      .finally(() => {
        this.#checking = undefined;
      });
    return this.#checking;
  }

  async #check(source: Queryable): Promise<Snapshot> {
    const began = performance.now();
    const fingerprint = await this.explorer.fingerprint(source);
    const known = this.#known;
    if (known?.fingerprint !== fingerprint) {
      const snapshot = await this.#read(source);
      this.#known = { snapshot, fingerprint, readAt: began };
      return snapshot;
    }
    if (began - known.readAt > LONGEST_KEPT_MS) {
      known.readAt = began;
      // Nobody waits for this. If it fails, the next caller reads again and is told why.
      this.#read(this.database).then(
        (snapshot) => Object.assign(known, { snapshot }),
        () => Object.assign(known, { fingerprint: '' }),
      );
    }
    return known.snapshot;
  }

  async #read(source: Queryable): Promise<Snapshot> {
    const survey = await this.explorer.survey(source, this.hiding);
    const toUser = this.explorer.createReader && objectionToUser(survey);
    const remedy =
      'Connect as a user that cannot: "patchbay import database <URL> --explore --create-reader" makes one.';
    const misspelling = misspellingIn(this.hiding, survey);
    return {
      survey,
      visible: visibleTables(survey),
      objection: toUser ? `${toUser} ${remedy}` : misspelling,
      misspelling,
    };
  }
}

const explored = new WeakMap<SqlDatabase, Promise<ExploredDatabase>>();

export function explore(connection: Connection<'sql'>): Promise<ExploredDatabase> {
  const { kind, name } = connection;
  if (!isSqlKind(kind))
    throw new PatchbayError('invalid_definition', `The connection "${name}" is not a SQL database.`);
  const database = connection.get();
  let found = explored.get(database);
  if (!found) {
    found = kind.dialect.explorer().then((explorer) => new ExploredDatabase(database, kind.dialect, explorer));
    explored.set(database, found);
  }
  return found;
}

/** Runs a step's work under the time limit of exploring, unless the step has a `timeout` of its own. */
export async function withinTimeLimit<T>(
  { step, cancellation }: { step: { timeoutMs: number | undefined }; cancellation: Cancellation },
  work: (cancellation: Cancellation, limitMs: number) => Promise<T>,
): Promise<T> {
  if (step.timeoutMs !== undefined) return work(cancellation, step.timeoutMs);
  const own = new Cancellation();
  const unlink = cancellation.onCancel((reason) => own.cancel(reason));
  const timer = setTimeout(() => {
    const message = `The query was stopped after ${formatDuration(DEFAULT_TIME_LIMIT_MS)}, its time limit.`;
    own.cancel(
      new PatchbayError('timeout', `${message} Narrow it with WHERE, and check that each join has a condition.`),
    );
  }, DEFAULT_TIME_LIMIT_MS);
  try {
    return await work(own, DEFAULT_TIME_LIMIT_MS);
  } finally {
    clearTimeout(timer);
    unlink();
  }
}
