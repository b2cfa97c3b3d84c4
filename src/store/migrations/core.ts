import { sql } from 'kysely';
import type { Migration } from '../migrate.ts';

export const core: Migration = {
  name: 'core',
  async up({ schema }, kind) {
    await schema
      .createTable('runs')
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('server', 'text', (column) => column.notNull())
      .addColumn('tool', 'text', (column) => column.notNull())
      .addColumn('status', 'text', (column) => column.notNull())
      .addColumn('started_at', 'bigint', (column) => column.notNull())
      .addColumn('duration_ms', 'double precision')
      .addColumn('caller_id', 'text', (column) => column.notNull())
      .addColumn('parent', 'text')
      .addColumn('conversation', 'text')
      .addColumn('owner', 'text')
      .addColumn('follows', 'integer', (column) => column.notNull().defaultTo(0))
      .addColumn('head', 'text', (column) => column.notNull())
      .addColumn('body', 'text', (column) => column.notNull())
      .execute();
    const index = (column: string) => schema.createIndex(`runs_by_${column}`).on('runs').columns([column, 'id']);
    for (const column of ['server', 'tool', 'caller_id'])
      await index(column).where(sql<boolean>`follows = 0`).execute();
    // The usual run, which succeeded and stands alone, is in none of these.
    await index('status').where(sql<boolean>`status <> 'ok'`).execute();
    for (const column of ['parent', 'conversation'])
      await index(column).where(sql.ref(column), 'is not', null).execute();

    await schema
      .createTable('versions')
      .addColumn('server', 'text', (column) => column.notNull())
      .addColumn('version', 'integer', (column) => column.notNull())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('author', 'text')
      .addColumn('removed', 'integer', (column) => column.notNull())
      .addColumn('source', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('versions_key', ['server', 'version'])
      .execute();

    await schema
      .createTable('keys')
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('name', 'text', (column) => column.notNull())
      .addColumn('hash', 'text', (column) => column.notNull().unique())
      .addColumn('grants', 'text', (column) => column.notNull())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('expires_at', 'bigint')
      .addColumn('last_used_at', 'bigint')
      .addColumn('revoked_at', 'bigint')
      .execute();
    await schema
      .createIndex('keys_by_name')
      .unique()
      .on('keys')
      .column('name')
      .where(sql.ref('revoked_at'), 'is', null)
      .execute();

    await schema
      .createTable('events')
      .addColumn('id', kind === 'sqlite' ? 'integer' : 'bigserial', (column) =>
        kind === 'sqlite' ? column.primaryKey().autoIncrement() : column.primaryKey(),
      )
      .addColumn('origin', 'text', (column) => column.notNull())
      .addColumn('topic', 'text', (column) => column.notNull())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('payload', 'text', (column) => column.notNull())
      .execute();
  },
};
