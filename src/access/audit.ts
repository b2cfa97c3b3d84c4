import type { PlainObject } from '../base/exact-json.ts';
import { insertAuditRow, listAuditRows } from '../store/audit.ts';
import type { Store } from '../store/store.ts';
import type { Identity } from './identity.ts';

export const AUDIT_TOPICS = [
  'server',
  'secret',
  'key',
  'account',
  'session',
  'client',
  'service',
  'credential',
  'approval',
] as const;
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
    await insertAuditRow(this.#store.db, row);
  }

  /** Newest first. `next` is the `before` of the following page. */
  async list({ topic, before, limit = 50 }: { topic?: AuditTopic; before?: string; limit?: number } = {}) {
    const rows = await listAuditRows(this.#store.db, limit + 1, { topic, before });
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
}
