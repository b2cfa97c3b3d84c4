import type { Db } from './backend.ts';

type PreferenceTables = { session_preferences: { session: string; name: string; value: string; set_at: number } };

const KEPT_MS = 30 * 86_400_000;

/** The named values that MCP sessions have set, such as a log level. */
export class SessionPreferenceRows {
  readonly #db;

  constructor(db: Db) {
    this.#db = db.withTables<PreferenceTables>();
  }

  async get(session: string, name: string): Promise<string | undefined> {
    return (await this.#valuesOf(session).where('name', '=', name).executeTakeFirst())?.value;
  }

  async allExcept(session: string, name: string): Promise<string[]> {
    return (await this.#valuesOf(session).where('name', '<>', name).execute()).map(({ value }) => value);
  }

  /** `undefined` removes the value. Any session's expired values are removed too. */
  async set(session: string, name: string, value: string | undefined): Promise<void> {
    const set_at = Date.now();
    const removal = this.#db.deleteFrom('session_preferences');
    await removal.where('set_at', '<', set_at - KEPT_MS).execute();
    if (value === undefined) await removal.where('session', '=', session).where('name', '=', name).execute();
    else {
      await this.#db
        .insertInto('session_preferences')
        .values({ session, name, value, set_at })
        .onConflict((conflict) => conflict.columns(['session', 'name']).doUpdateSet({ value, set_at }))
        .execute();
    }
  }

  async removeSession(session: string): Promise<void> {
    await this.#db.deleteFrom('session_preferences').where('session', '=', session).execute();
  }

  /** Of the sessions whose ids start with `prefix`, those with a value among the `limit` after the newest `offset`. */
  async olderSessions(prefix: string, offset: number, limit: number): Promise<Set<string>> {
    const rows = await this.#db
      .selectFrom('session_preferences')
      .select('session')
      .where('session', 'like', `${prefix}%`)
      .orderBy('set_at', 'desc')
      .limit(limit)
      .offset(offset)
      .execute();
    return new Set(rows.map((row) => row.session));
  }

  #valuesOf(session: string) {
    return this.#db.selectFrom('session_preferences').select('value').where('session', '=', session);
  }
}
