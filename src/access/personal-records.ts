import { type ErrorData, PatchbayError } from '../base/errors.ts';
import type { RunRecord, RunSummary, StepRecord } from '../store/run-record.ts';
import type { RunFilter } from '../store/run-slices.ts';
import type { Runs } from '../store/runs.ts';
import { hasRole, type Identity } from './identity.ts';

// What a call did with its caller's own credential, or with files that a rule keeps from others, is for that caller and
// for admins. Others see only that it ran.

export const withheldFrom = (identity: Identity, run: Pick<RunSummary, 'personal' | 'caller'>): boolean =>
  !!run.personal && run.caller.id !== identity.caller.id && !hasRole(identity, 'admin');

/** For what is of no use without the payloads, such as making a test of the run. */
export function assertShown(identity: Identity, run: RunSummary): void {
  if (!withheldFrom(identity, run)) return;
  const cause = `The run ${run.id} used its caller's own credential or rights, so only that caller and admins can see its values.`;
  throw new PatchbayError('forbidden', cause);
}

/** Records as one person may see them. Whatever shows a record to someone who may not be an admin reads it here. */
export function runsShownTo(runs: Runs, identity: Identity) {
  const narrowed = (filter: RunFilter): RunFilter =>
    hasRole(identity, 'admin') ? filter : { ...filter, searcher: identity.caller.id };
  return {
    async get(id: string): Promise<RunRecord | undefined> {
      const run = await runs.get(id);
      if (!run || !withheldFrom(identity, run)) return run;
      return { ...bareSummary(run), request: null, result: null, steps: run.steps.map(bareStep) };
    },
    async list(filter: RunFilter, page?: Parameters<Runs['list']>[1]) {
      const { runs: found, next } = await runs.list(narrowed(filter), page);
      return { runs: found.map((run) => (withheldFrom(identity, run) ? bareSummary(run) : run)), next };
    },
    count: (filter: RunFilter) => runs.count(narrowed(filter)),
  };
}

const bareError = (error: ErrorData | null): ErrorData | null =>
  error && { code: error.code, step: error.step, message: 'Only the caller and admins can see the message.' };

// These name what is kept, so that a field which records gain later is withheld.

function bareSummary(run: RunSummary): RunSummary {
  const { id, server, calledOn, tool, version, status, startedAt, durationMs, caller, client, parent, debug } = run;
  const place = { id, server, calledOn, tool, version, parent, conversation: run.conversation, debug };
  const ending = { status, startedAt, durationMs, error: bareError(run.error) };
  return { ...place, ...ending, caller, client, argsPreview: '', personal: true, withheld: true };
}

function bareStep(step: StepRecord): StepRecord {
  const { id, kind, path, items, status, startedAt, durationMs, attempts, cached, childRun } = step;
  const payloads = { input: null, output: null, error: bareError(step.error) };
  return { id, kind, path, items, status, startedAt, durationMs, attempts, cached, childRun, ...payloads };
}
