import type { Migration } from '../migrate.ts';

export const consoleSessions: Migration = {
  name: 'console-sessions',
  async up({ schema }) {
    await schema
      .createTable('console_sessions')
      .addColumn('hash', 'text', (column) => column.primaryKey().notNull())
      .addColumn('link', 'text', (column) => column.unique())
      .addColumn('expires_at', 'bigint', (column) => column.notNull())
      .addColumn('identity', 'text')
      .execute();
  },
};
