import type { PlainObject } from '../base/plain-object.ts';
import type { Store } from '../store/store.ts';
import type { Identity } from './identity.ts';

export const AUDIT_TOPICS = ['server', 'secret', 'key', 'account', 'session', 'client', 'service'] as const;
export type AuditTopic = (typeof AUDIT_TOPICS)[number];

export interface AuditEntry {
  id: string;
  at: string;
  actorId: string;
  actor: string;
  action: string;
  target: string;
  details: PlainObject;
}

interface AuditRow {
  id: string;
  at: number;
  actor_id: string;
  actor: string;
  action: string;
  target: string;
  details: string;
}

/** Who changed what. Entries are only ever added, and hold no secret. */
export class Audit {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  async record(
    { caller }: Identity,
    action: `${AuditTopic}.${string}`,
    target: string,
    details: object = {},
  ): Promise<void> {
    const at = Date.now();
    const actor = { actor_id: caller.id, actor: caller.email ?? caller.name ?? caller.id };
    const row = { id: this.#store.runIds.next(at), at, ...actor, action, target, details: JSON.stringify(details) };
    await this.#db.insertInto('audit').values(row).execute();
  }

  /** Newest first. `next` is the `before` of the following page. */
  async list({ topic, before, limit = 50 }: { topic?: AuditTopic; before?: string; limit?: number } = {}) {
    let query = this.#db.selectFrom('audit').selectAll().orderBy('id', 'desc');
    if (topic) query = query.where('action', 'like', `${topic}.%`);
    if (before) query = query.where('id', '<', before);
    const rows = await query.limit(limit + 1).execute();
    const entries = rows.slice(0, limit).map(
      ({ actor_id, at, details, ...row }): AuditEntry => ({
        ...row,
        at: new Date(at).toISOString(),
        actorId: actor_id,
        details: JSON.parse(details),
      }),
    );
    return { entries, next: rows.length > limit ? entries.at(-1)?.id : undefined };
  }

  get #db() {
    return this.#store.db.withTables<{ audit: AuditRow }>();
  }
}
