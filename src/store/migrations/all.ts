import type { Migration } from '../migrate.ts';
import { accountIssuers } from './account-issuers.ts';
import { consoleSessions } from './console-sessions.ts';
import { conversations } from './conversations.ts';
import { core } from './core.ts';
import { durableRuns } from './durable-runs.ts';
import { fullIndexes } from './full-indexes.ts';
import { personalCredentials } from './personal-credentials.ts';
import { recordShares } from './record-shares.ts';
import { replicas } from './replicas.ts';
import { runDigests } from './run-digests.ts';
import { runSeries } from './run-series.ts';
import { runSpans } from './run-spans.ts';
import { services } from './services.ts';
import { servingAddress } from './serving-address.ts';
import { shortHeads } from './short-heads.ts';
import { signIn } from './sign-in.ts';
import { spanOutcomes } from './span-outcomes.ts';
import { triggers } from './triggers.ts';
import { unfinishedRuns } from './unfinished-runs.ts';
import { wholeRuns } from './whole-runs.ts';

/** In the order that they run. One that has been released is never changed or removed. */
export const migrations: readonly Migration[] = [
  core,
  conversations,
  consoleSessions,
  services,
  signIn,
  durableRuns,
  replicas,
  runSeries,
  wholeRuns,
  shortHeads,
  recordShares,
  fullIndexes,
  personalCredentials,
  triggers,
  runDigests,
  accountIssuers,
  servingAddress,
  runSpans,
  unfinishedRuns,
  spanOutcomes,
];
