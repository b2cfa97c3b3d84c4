import type { Migration } from '../migrate.ts';

/** Its rows are worked out from the records, so they may be deleted at any time. */
export const runDigests: Migration = {
  name: 'run-digests',
  async up({ schema }) {
    await schema
      .createTable('run_digests')
      .addColumn('from_id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('to_id', 'text', (column) => column.notNull())
      .addColumn('runs', 'integer', (column) => column.notNull())
      .addColumn('unfinished', 'integer', (column) => column.notNull())
      .addColumn('digest', 'text', (column) => column.notNull())
      .execute();
  },
};
