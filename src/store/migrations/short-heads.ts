import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';
import { LONG_HEAD, withShortHead } from '../run-row.ts';

const BATCH = { rows: 200, characters: 16_000_000 };

/** Earlier releases kept a run's whole error in its head, however long. */
export const shortHeads: Migration = {
  name: 'short-heads',
  async batch(db, after) {
    const isLong = sql<boolean>`octet_length(head) > ${LONG_HEAD}`;
    const long = db.selectFrom('runs').select('id').where('id', '>', after).where(isLong);
    const rows = await long.orderBy('id').limit(BATCH.rows).execute();
    let characters = 0;
    for (const { id } of rows) {
      const row = await db.selectFrom('runs').select(['head', 'body']).where('id', '=', id).executeTakeFirst();
      if (!row) continue;
      await db.updateTable('runs').set(withShortHead(row)).where('id', '=', id).execute();
      characters += row.head.length + row.body.length;
      if (characters > BATCH.characters) return id;
    }
    return rows.at(-1)?.id;
  },
};
