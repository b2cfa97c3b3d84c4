import type { Migration } from '../migrate.ts';

export const servingAddress: Migration = {
  name: 'serving-address',
  async up({ schema }) {
    await schema.alterTable('serving').addColumn('address', 'text').execute();
  },
};
