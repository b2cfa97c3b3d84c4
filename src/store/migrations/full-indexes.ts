import type { Migration } from '../migrate.ts';

const COLUMNS = ['server', 'tool', 'caller_id'];

/**
 * Earlier releases left runs marked `follows` out of these indexes. That column stays, unread, since SQLite would rewrite
 * the whole table to drop it. Each index is a batch, so a process that is killed keeps those that it has built.
 */
export const fullIndexes: Migration = {
  name: 'full-indexes',
  async batch({ schema }, after) {
    const column = COLUMNS[COLUMNS.indexOf(after) + 1];
    if (column === undefined) return undefined;
    await schema.createIndex(`runs_of_${column}`).ifNotExists().on('runs').columns([column, 'id']).execute();
    await schema.dropIndex(`runs_by_${column}`).ifExists().execute();
    return column;
  },
};
