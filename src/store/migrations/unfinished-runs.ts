import type { Migration } from '../migrate.ts';

/** Each delivery counts its trigger's unfinished runs, which are few among those that have ended. */
export const unfinishedRuns: Migration = {
  name: 'unfinished-runs',
  async up({ schema }) {
    await schema.createIndex('durable_runs_by_status').on('durable_runs').columns(['status', 'caller_id']).execute();
  },
};
