import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';

export const IS_LARGE_RUN = sql<boolean>`(octet_length(head) + octet_length(body) > 32768)`;

/** What only a shared store needs. The embedded one has the folder and its lock files instead. */
export const replicas: Migration = {
  name: 'replicas',
  async up({ schema }, kind) {
    if (kind !== 'postgres') return;
    await schema
      .createTable('processes')
      .addColumn('tag', 'text', (column) => column.primaryKey())
      .addColumn('seen_at', 'bigint', (column) => column.notNull())
      .addColumn('connected_at', 'bigint', (column) => column.notNull())
      .execute();
    await schema
      .createTable('shared_files')
      .addColumn('name', 'text', (column) => column.primaryKey())
      .addColumn('content', 'text', (column) => column.notNull())
      .execute();
    await schema
      .createTable('shared_identity')
      .addColumn('id', 'text', (column) => column.primaryKey())
      .addColumn('secret_check', 'text', (column) => column.notNull())
      .execute();
    await schema.createIndex('large_runs').on('runs').column('id').where(IS_LARGE_RUN).execute();
  },
};
