import type { Migration } from '../migrate.ts';

export const services: Migration = {
  name: 'services',
  async up({ schema }) {
    await schema
      .createTable('service_grants')
      .addColumn('id', 'text', (column) => column.primaryKey().notNull())
      .addColumn('sealed', 'text', (column) => column.notNull())
      .addColumn('holder', 'text')
      .execute();
    await schema
      .createTable('serving')
      .addColumn('process', 'text', (column) => column.primaryKey().notNull())
      .execute();
  },
};
