import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../backend.ts';
import type { Migration } from '../migrate.ts';

// In 0.2.0, runs that were committed together could leave their head, and the text that their bodies shared (the
// frame), to the newest of them (the holder). Here each gets its own. Ids are taken in order, so a holder gives up its
// frame last, and the store is readable after any batch.

const BATCH_ROWS = 1000;
/** It separates the parts of a frame, and stands for one of them in a body. */
const GAP = '\u0001';

interface SharingRow {
  id: string;
  caller_id: string;
  body: string;
  /** Null when its holder has been deleted. */
  head: string | null;
  frame: string | null;
}

export const wholeRuns: Migration = {
  name: 'whole-runs',

  async batch(db, after) {
    const next = db.selectFrom('runs').select('id').where('id', '>', after).orderBy('id');
    const last = await next
      .limit(1)
      .offset(BATCH_ROWS - 1)
      .executeTakeFirst();
    await makeWhole(db, sql`runs.id > ${after} and runs.id <= ${last?.id ?? '~'}`);
    return last?.id;
  },

  async up(db, kind) {
    // A process of 0.2.0 that still runs may have added some behind the batches.
    if (kind === 'postgres') await sql`lock table runs in exclusive mode`.execute(db);
    while (await makeWhole(db, sql`true`));
    // Both columns are empty now. SQLite would rewrite the whole table to drop one, so they are renamed.
    await db.schema.alterTable('runs').renameColumn('holder', 'called_on').execute();
    await db.schema.alterTable('runs').renameColumn('frame', 'unused').execute();
    await sql`create index runs_by_called_on on runs (called_on, id) where called_on is not null`.execute(db);
  },
};

/** False when there was none to change. */
async function makeWhole(db: Db, within: RawBuilder<unknown>): Promise<boolean> {
  const { rows } = await sql<SharingRow>`
    select runs.id, runs.caller_id, runs.body, holders.head, holders.frame
    from runs left join runs as holders on holders.id = coalesce(runs.holder, runs.id)
    where ${within} and (runs.holder is not null or runs.frame is not null)
    order by runs.id || '' limit ${BATCH_ROWS}`.execute(db);
  if (rows.length === 0) return false;
  const values = rows.map((row) => sql`(${row.id}, ${row.head ?? headOfOrphan(row)}, ${wholeBody(row)})`);
  await sql`
    update runs set head = whole.column2, body = whole.column3, holder = null, frame = null
    from (values ${sql.join(values)}) as whole where runs.id = whole.column1`.execute(db);
  return true;
}

function wholeBody({ body, frame }: SharingRow): string {
  if (!body.includes(GAP)) return body;
  if (frame) {
    const parts = frame.split(GAP);
    return body.replaceAll(GAP, () => parts.shift() ?? '');
  }
  // Its frame was deleted with its holder. What is left stays, as text.
  return JSON.stringify({ request: { remains: body.replaceAll(GAP, '…') }, result: null, steps: [] });
}

const headOfOrphan = ({ caller_id: id }: SharingRow): string =>
  JSON.stringify({ version: null, caller: { id, scopes: [], claims: {} }, client: { via: 'unknown' } });
