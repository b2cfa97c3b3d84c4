import type { Migration } from '../migrate.ts';

export const conversations: Migration = {
  name: 'conversations',
  async up({ schema }) {
    await schema
      .createTable('conversations')
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('caller_id', 'text', (column) => column.notNull())
      .addColumn('title', 'text', (column) => column.notNull())
      .addColumn('created_at', 'bigint', (column) => column.notNull())
      .addColumn('updated_at', 'bigint', (column) => column.notNull())
      .addColumn('holder', 'text')
      .execute();
    const index = (name: string) => schema.createIndex(`conversations_by_${name}`).on('conversations');
    await index('caller').columns(['caller_id', 'updated_at']).execute();
    await index('age').column('updated_at').execute();

    await schema
      .createTable('conversation_turns')
      .addColumn('conversation', 'text', (column) =>
        column.notNull().references('conversations.id').onDelete('cascade'),
      )
      .addColumn('number', 'integer', (column) => column.notNull())
      .addColumn('input_tokens', 'integer', (column) => column.notNull())
      .addColumn('output_tokens', 'integer', (column) => column.notNull())
      .addColumn('body', 'text', (column) => column.notNull())
      .addPrimaryKeyConstraint('conversation_turns_key', ['conversation', 'number'])
      .execute();
  },
};
