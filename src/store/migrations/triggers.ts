import type { Migration } from '../migrate.ts';

export const triggers: Migration = {
  name: 'triggers',
  async up({ schema }) {
    await schema
      .createTable('trigger_states')
      .addColumn('kind', 'text', (column) => column.notNull())
      .addColumn('name', 'text', (column) => column.notNull())
      .addColumn('value', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('trigger_states_key', ['kind', 'name'])
      .execute();

    await schema
      .createTable('trigger_receipts')
      .addColumn('digest', 'text', (column) => column.primaryKey().notNull())
      .addColumn('run', 'text', (column) => column.notNull())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .execute();
    await schema.createIndex('trigger_receipts_by_age').on('trigger_receipts').column('created_at').execute();
  },
};
