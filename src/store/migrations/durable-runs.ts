import type { Migration } from '../migrate.ts';

export const durableRuns: Migration = {
  name: 'durable-runs',
  async up({ schema }) {
    await schema
      .createTable('durable_runs')
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('status', 'text', (column) => column.notNull())
      .addColumn('owner', 'text')
      .addColumn('caller_id', 'text', (column) => column.notNull())
      .addColumn('task', 'integer', (column) => column.notNull())
      .addColumn('resumable', 'integer', (column) => column.notNull())
      .addColumn('round', 'integer', (column) => column.notNull())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('updated_at', 'bigint', (column) => column.notNull())
      .addColumn('due_at', 'bigint', (column) => column.notNull())
      .addColumn('stop', 'text')
      .addColumn('progress', 'text')
      .addColumn('origin', 'text', (column) => column.notNull())
      .addColumn('ending', 'text')
      .execute();
    await schema.createIndex('durable_runs_by_due_at').on('durable_runs').column('due_at').execute();

    await schema
      .createTable('checkpoints')
      .addColumn('run', 'text', (column) => column.notNull())
      .addColumn('name', 'text', (column) => column.notNull())
      .addColumn('value', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('checkpoints_key', ['run', 'name'])
      .execute();

    await schema
      .createTable('questions')
      .addColumn('run', 'text', (column) => column.notNull())
      .addColumn('key', 'text', (column) => column.notNull())
      .addColumn('status', 'text', (column) => column.notNull())
      .addColumn('asked_at', 'bigint', (column) => column.notNull())
      .addColumn('expires_at', 'bigint', (column) => column.notNull())
      .addColumn('answered_by', 'text')
      .addColumn('problem', 'text')
      .addColumn('request', 'text', (column) => column.notNull())
      .addColumn('answer', 'text')
      .addPrimaryKeyConstraint('questions_key', ['run', 'key'])
      .execute();
    await schema.createIndex('questions_by_status').on('questions').columns(['run', 'status']).execute();

    await schema
      .createTable('session_preferences')
      .addColumn('session', 'text', (column) => column.notNull())
      .addColumn('name', 'text', (column) => column.notNull())
      .addColumn('value', 'text', (column) => column.notNull())
      .addColumn('set_at', 'bigint', (column) => column.notNull())
      .addPrimaryKeyConstraint('session_preferences_key', ['session', 'name'])
      .execute();
    await schema.createIndex('session_preferences_by_set_at').on('session_preferences').column('set_at').execute();
  },
};
