import { hash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { SessionPreferenceRows } from '../../store/session-preferences.ts';
import type { Store } from '../../store/store.ts';
import type { LogLevel } from '../../workflow/engine/client-requests.ts';
import { ownerOf, type Sessions } from './sessions.ts';
import { MOST_SUBSCRIPTIONS, type Subscriptions, tooManySubscriptions } from './subscriptions.ts';

/** What a legacy client has asked for since it initialised. */
export interface Preferences {
  logLevel(): Promise<LogLevel | undefined>;
  setLogLevel(level: LogLevel): Promise<void>;
  setSubscribed(uri: string, subscribed: boolean): Promise<void>;
}

/** For a client that stays connected to this process. */
export function connectionPreferences(subscriptions: Subscriptions): Preferences {
  let logLevel: LogLevel | undefined;
  return {
    logLevel: async () => logLevel,
    async setLogLevel(level) {
      logLevel = level;
    },
    async setSubscribed(uri, subscribed) {
      const others = subscriptions.uris.filter((known) => known !== uri);
      if (subscribed && others.length >= MOST_SUBSCRIPTIONS) throw tooManySubscriptions();
      await subscriptions.set(subscribed ? [...others, uri] : others);
    },
  };
}

const CHANGED = 'mcp-session-preferences';
const LOG_LEVEL = 'log-level';
const MOST_OF_ONE_CALLER = 5000;

/** For sessions, whose requests may land on any process. A session that asks for nothing has no row. */
export class SessionPreferences {
  /** The levels that have been looked up; `none` for a session that wants no logs. */
  readonly levels = new LRUCache<string, LogLevel | 'none'>({ max: 10_000 });
  readonly #store: Store;
  readonly #sessions: Sessions;
  readonly #rows: SessionPreferenceRows;

  constructor(store: Store, sessions: Sessions) {
    this.#sessions = sessions;
    this.#store = store;
    this.#rows = new SessionPreferenceRows(store.db);
    store.bus.subscribe<string>(CHANGED, (session) => this.levels.delete(session));
  }

  of(session: string): Preferences {
    return {
      logLevel: async () => this.logLevel(session),
      setLogLevel: (level) => this.#set(session, LOG_LEVEL, level),
      setSubscribed: async (uri, subscribed) => {
        if (subscribed && (await this.subscribed(session)).length >= MOST_SUBSCRIPTIONS) throw tooManySubscriptions();
        await this.#set(session, hash('sha256', uri), subscribed ? uri : undefined);
      },
    };
  }

  /** A promise only if it has to be looked up. */
  logLevel(session: string): LogLevel | undefined | Promise<LogLevel | undefined> {
    const known = this.levels.get(session);
    if (known) return known === 'none' ? undefined : known;
    return this.#rows.get(session, LOG_LEVEL).then((stored) => {
      this.levels.set(session, (stored ?? 'none') as LogLevel);
      return (stored ?? undefined) as LogLevel | undefined;
    });
  }

  subscribed(session: string): Promise<string[]> {
    return this.#rows.allExcept(session, LOG_LEVEL);
  }

  onChange(session: string, listener: () => void): () => void {
    return this.#store.bus.subscribe<string>(CHANGED, (changed) => changed === session && listener());
  }

  /** Ends a session, and removes what is stored for it. */
  async end(session: string): Promise<void> {
    await this.#rows.removeSession(session);
    await this.#sessions.end(session);
  }

  /** Clients seldom end their sessions, so a caller at its limit loses its oldest. That client initialises again. */
  async #makeRoomBeside(session: string): Promise<void> {
    const oldest = await this.#rows.olderSessions(ownerOf(session), MOST_OF_ONE_CALLER, MOST_SUBSCRIPTIONS);
    for (const id of oldest) if (id !== session) await this.end(id);
  }

  async #set(session: string, name: string, value: string | undefined): Promise<void> {
    await this.#rows.set(session, name, value);
    if (value !== undefined) await this.#makeRoomBeside(session);
    await this.#store.bus.publish(CHANGED, session);
  }
}
