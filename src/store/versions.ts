import { sql } from 'kysely';
import type { Backend } from './backend.ts';
import { sharedServerFile } from './shared-files.ts';
import type { VersionRow } from './tables.ts';

export type VersionSummary = Pick<VersionRow, 'version' | 'created_at' | 'author'>;

const SAVE_MS = 5000;

/**
 * Every valid text that each server file has had, numbered from 1. Texts that were overwritten without ever being live
 * are kept beside them as copies, numbered from -1 downwards.
 */
export class Versions {
  readonly #backend: Backend;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  /** The number of this text: the latest version's if it is the same, or else a new one. */
  async store(server: string, source: string, author?: string): Promise<number> {
    const known = await this.lastGood(server);
    if (known?.source === source && author === undefined) return known.version;
    return this.#backend.exclusively(async (db) => {
      const latest = await this.#newestFirst(server, db).selectAll().limit(1).executeTakeFirst();
      if (latest?.source === source && !latest.removed) {
        // Another process may have seen the new text, and stored it, before the one that knows who saved it.
        if (author !== undefined && latest.author === null && Date.now() - latest.created_at < SAVE_MS) {
          await db
            .updateTable('versions')
            .set({ author })
            .where('server', '=', server)
            .where('version', '=', latest.version)
            .execute();
        }
        return latest.version;
      }
      if (this.#backend.kind === 'postgres') {
        // A replica that lags an edit behind must not number the older text again.
        const superseded = this.#newestFirst(server, db)
          .where('source', '=', source)
          .where(sharedServerFile(server), '<>', JSON.stringify(source));
        const earlier = await superseded.select('version').limit(1).executeTakeFirst();
        if (earlier) return earlier.version;
      }
      const version = (latest?.version ?? 0) + 1;
      const row = { server, version, source, created_at: Date.now(), author: author ?? null, removed: 0 };
      await db.insertInto('versions').values(row).execute();
      return version;
    });
  }

  /** What serves while the file is broken. A server that was deleted has none, so a new file cannot revive it. */
  async lastGood(server: string): Promise<VersionRow | undefined> {
    const latest = await this.#newestFirst(server).selectAll().limit(1).executeTakeFirst();
    return latest?.removed ? undefined : latest;
  }

  /** Notes that only these servers have a file. The history of the others is kept, for their records. */
  async keepOnly(servers: string[]): Promise<void> {
    const { db } = this.#backend;
    const live = await db.selectFrom('versions').select('server').distinct().where('removed', '=', 0).execute();
    const gone = live.map(({ server }) => server).filter((server) => !servers.includes(server));
    if (gone.length === 0) return;
    let removal = db.updateTable('versions').set({ removed: 1 }).where('server', 'in', gone);
    // Another replica may have added one since this one read the files.
    if (this.#backend.kind === 'postgres') removal = removal.where(sharedServerFile(sql.ref('server')), 'is', null);
    await removal.execute();
  }

  /** Keeps a text that is about to be overwritten, unless a version or a copy has it already. */
  keepCopy(server: string, source: string): Promise<void> {
    return this.#backend.exclusively(async (db) => {
      const all = this.#textsOf(server, db).select('version').limit(1);
      if (await all.where('source', '=', source).executeTakeFirst()) return;
      const lowest = await all.orderBy('version').executeTakeFirst();
      const version = Math.min(lowest?.version ?? 0, 0) - 1;
      const row = { server, version, source, created_at: Date.now(), author: null, removed: 1 };
      await db.insertInto('versions').values(row).execute();
    });
  }

  copies(server: string): Promise<VersionSummary[]> {
    const copies = this.#textsOf(server).where('version', '<', 0).orderBy('version');
    return copies.select(['version', 'created_at', 'author']).execute();
  }

  list(server: string): Promise<VersionSummary[]> {
    return this.#newestFirst(server).select(['version', 'created_at', 'author']).execute();
  }

  get(server: string, version: number): Promise<VersionRow | undefined> {
    return this.#textsOf(server).selectAll().where('version', '=', version).executeTakeFirst();
  }

  #newestFirst(server: string, db = this.#backend.db) {
    return this.#textsOf(server, db).where('version', '>', 0).orderBy('version', 'desc');
  }

  #textsOf(server: string, db = this.#backend.db) {
    return db.selectFrom('versions').where('server', '=', server);
  }
}
