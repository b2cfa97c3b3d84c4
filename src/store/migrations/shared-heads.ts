import type { Migration } from '../migrate.ts';

/** Earlier records each have a head of their own, which is what an empty `head_of` means. */
export const sharedHeads: Migration = {
  name: 'shared-heads',
  up: ({ schema }) => schema.alterTable('runs').addColumn('head_of', 'text').execute(),
};
