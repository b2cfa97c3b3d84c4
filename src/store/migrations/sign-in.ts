import type { ColumnDefinitionBuilder } from 'kysely';
import type { Migration } from '../migrate.ts';

const required = (column: ColumnDefinitionBuilder) => column.notNull();
const primary = (column: ColumnDefinitionBuilder) => column.primaryKey().notNull();

export const signIn: Migration = {
  name: 'sign-in',
  async up({ schema }) {
    await schema
      .createTable('accounts')
      .addColumn('id', 'text', primary)
      .addColumn('email', 'text', (column) => column.notNull().unique())
      .addColumn('name', 'text')
      .addColumn('role', 'text', required)
      .addColumn('group_names', 'text', required)
      .addColumn('password', 'text')
      .addColumn('subject', 'text', (column) => column.unique())
      .addColumn('disabled', 'integer', required)
      .addColumn('valid_from', 'bigint', required)
      .addColumn('created_at', 'bigint', required)
      .addColumn('signed_in_at', 'bigint')
      .execute();
    await schema
      .createTable('audit')
      .addColumn('id', 'text', primary)
      .addColumn('at', 'bigint', required)
      .addColumn('actor_id', 'text', required)
      .addColumn('actor', 'text', required)
      .addColumn('action', 'text', required)
      .addColumn('target', 'text', required)
      .addColumn('details', 'text', required)
      .execute();
    await schema
      .createTable('oauth_items')
      .addColumn('id', 'text', primary)
      .addColumn('kind', 'text', required)
      .addColumn('payload', 'text', required)
      .addColumn('grant_id', 'text')
      .addColumn('lookup', 'text')
      .addColumn('consumed_at', 'bigint')
      .addColumn('expires_at', 'bigint')
      .execute();
    for (const column of ['grant_id', 'lookup', 'expires_at'])
      await schema.createIndex(`oauth_items_${column}`).on('oauth_items').column(column).execute();
    // The columns, and their order, are those that rate-limiter-flexible expects.
    await schema
      .createTable('rate_limits')
      .addColumn('key', 'text', primary)
      .addColumn('points', 'integer', required)
      .addColumn('expire', 'bigint')
      .execute();
    await schema
      .createTable('call_slots')
      .addColumn('key', 'text', required)
      .addColumn('slot', 'integer', required)
      .addColumn('owner', 'text', required)
      .addPrimaryKeyConstraint('call_slots_key', ['key', 'slot'])
      .execute();
  },
};
