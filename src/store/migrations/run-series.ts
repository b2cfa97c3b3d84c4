import type { Migration } from '../migrate.ts';

/** Earlier records are each whole, which is what these columns mean when they are empty. */
export const runSeries: Migration = {
  name: 'run-series',
  async up({ schema }) {
    for (const column of ['holder', 'frame']) await schema.alterTable('runs').addColumn(column, 'text').execute();
  },
};
