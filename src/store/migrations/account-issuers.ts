import type { Migration } from '../migrate.ts';

export const accountIssuers: Migration = {
  name: 'account-issuers',
  async up({ schema }) {
    await schema.alterTable('accounts').addColumn('issuers', 'text').execute();
  },
};
