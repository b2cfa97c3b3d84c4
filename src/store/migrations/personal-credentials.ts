import type { Migration } from '../migrate.ts';

export const personalCredentials: Migration = {
  name: 'personal-credentials',
  async up({ schema }) {
    await schema
      .createTable('personal_credentials')
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('sealed', 'text', (column) => column.notNull())
      .addColumn('holder', 'text')
      .addColumn('caller_id', 'text', (column) => column.notNull())
      .addColumn('caller', 'text', (column) => column.notNull())
      .addColumn('server', 'text', (column) => column.notNull())
      .addColumn('connection', 'text', (column) => column.notNull())
      .addColumn('audience', 'text', (column) => column.notNull())
      .addColumn('connected_at', 'bigint')
      .addColumn('refused_at', 'bigint')
      .execute();
    await schema.createIndex('credentials_by_caller').on('personal_credentials').column('caller_id').execute();
    await schema
      .createTable('secret_in_use')
      .addColumn('fingerprint', 'text', (column) => column.primaryKey().notNull())
      .execute();
  },
};
