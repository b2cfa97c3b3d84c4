import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { LiveServer } from '../../catalog/live-server.ts';
import { adjust } from '../../catalog/tool-rules.ts';
import { listQuestions } from '../../store/durable/questions.ts';
import type { RunState } from '../../store/durable/run-states.ts';
import { scriptWrites } from '../../store/script-writes.ts';
import type { Tool } from '../../workflow/tools/operation.ts';
import { errorResult } from '../../workflow/tools/tool-result.ts';
import { statusOf } from '../call-runner.ts';
import { Checkpoints } from './checkpoints.ts';
import type { DurableDependencies } from './dependencies.ts';
import type { DurableRuns } from './durable-runs.ts';
import { errorFrom } from './journal.ts';
import { OwnedRun } from './owned-run.ts';
import { belongsElsewhere, recheckCaller, stoppedFor } from './rights.ts';
import type { StoredCall } from './run-states.ts';
import { RESULT_KEPT_MS } from './run-states.ts';
import { withWritesMade } from './writes-made.ts';

interface FoundTool {
  server: LiveServer;
  tool: Tool;
  /** The server was built for this run alone, so it is to be retired afterwards. */
  own: boolean;
}

const interrupted = (message: string): PatchbayError => new PatchbayError('interrupted', message);

/** A tool as it was in the version that a run began with. */
export async function toolAsItWas(
  deps: DurableDependencies,
  {
    server: id,
    version,
    tool: name,
    draft,
    adjustments = [],
  }: Pick<StoredCall, 'server' | 'version' | 'tool' | 'draft' | 'adjustments'>,
): Promise<FoundTool> {
  const live = deps.catalog.servers.get(id);
  const own = draft !== undefined || (version !== null && live?.version !== version);
  const source = own ? (draft ?? (await deps.store.versions.get(id, version ?? 0))?.source ?? '') : '';
  const server = own ? await deps.buildServer(id, source) : live;
  if (server && own) server.version = version;
  const find = () => server?.providers.flatMap(({ tools }) => tools).find((known) => known.name === name);
  if (!find()) await Promise.all(server?.providers.map((provider) => provider.ready?.()) ?? []);
  const tool = find();
  if (server && tool) return { server, tool: adjustments.reduce(adjust, tool), own };
  if (own) await server?.retire();
  throw interrupted(`The run cannot go on, because ${id}/${name} no longer loads as it was. Call it again.`);
}

/** Claims a run that no living process has, and either resumes or ends it. */
export async function takeOver(runs: DurableRuns, state: RunState): Promise<void> {
  const { states, deps } = runs;
  const { id } = state;
  const storedCall = await states.storedCall(id).catch((error) => {
    if (error instanceof PatchbayError && error.code === 'interrupted') return error;
    throw error;
  });
  const elsewhere = 'server' in storedCall && belongsElsewhere(deps, storedCall);
  const overdue = Date.now() - state.updated_at > RESULT_KEPT_MS;
  if (elsewhere && state.resumable && !state.stop && !overdue) return;
  if (!(await states.claim(state))) return;
  try {
    if (state.stop) throw stoppedFor(state.stop);
    if (storedCall instanceof PatchbayError) throw storedCall;
    await resume(runs, state, storedCall);
  } catch (error) {
    // After a failure of the store, the next sweep tries again.
    if (!(error instanceof PatchbayError) || error.code === 'store_unavailable') throw error;
    const checkpoints = storedCall instanceof PatchbayError ? new Map() : await Checkpoints.load(states, id);
    const { told, recorded } = withWritesMade(error, checkpoints, deps.secrets, await scriptWrites(states.db, id));
    await states.failRecords('id', id, recorded);
    await states.end({ runId: id, status: statusOf(told), result: errorResult(told, id), error: told });
  }
}

async function resume(runs: DurableRuns, state: RunState, storedCall: StoredCall): Promise<void> {
  const { id, resumable, created_at } = state;
  const { states, deps, questions } = runs;
  if (!resumable)
    throw interrupted(
      'Patchbay stopped during this run. A write that had begun may have happened: check before calling again.',
    );
  const checkpoints = await Checkpoints.load(states, id);
  const [step] = [...checkpoints.values()].flatMap(({ writing }) => writing ?? []);
  if (step !== undefined) {
    const cause = `Patchbay stopped during the write of step "${step}", so its outcome is unknown. It was not repeated.`;
    throw Object.assign(interrupted(`${cause} Check whether it happened before calling again.`), { step });
  }
  const identity = await recheckCaller(deps, storedCall);
  if (identity instanceof PatchbayError) throw identity;

  const asked = await listQuestions(states.db, id);
  // Only an `ask` step finds its question again. A code step restarts, and asks a new one.
  const kept = new Set([...checkpoints.values()].map(({ question }) => question));
  for (const { key, status } of asked) if (status === 'open' && !kept.has(key)) await questions.close(id, key);
  const expiries = new Map(asked.map(({ key, expires_at }) => [key, expires_at]));
  for (const key of kept)
    if (key !== undefined && !expiries.has(key)) expiries.set(key, Date.now() + deps.limits.answer);

  const record = await deps.store.runs.get(id);
  const { server, tool, own } = await toolAsItWas(deps, storedCall);
  const { args, client, request, conversation, draft, calledOn, sensitive, whole } = storedCall;
  const resumed = { id, startedAt: created_at, count: record?.queued ? 0 : (record?.resumed ?? 0) + 1 };
  const call = {
    args,
    identity,
    client,
    request,
    conversation,
    draft,
    calledOn,
    sensitive,
    fullResult: whole,
    resumed,
    cancellation: new Cancellation(),
  };
  const failure = storedCall.trigger?.failure;
  const operation = failure ? { ...tool, check: () => Promise.reject(errorFrom(failure)) } : tool;
  deps.tools.resume(server, operation, call, (run) => {
    const owned = new OwnedRun(runs, run, storedCall, true, { checkpoints, expiries });
    // A trigger's run is queued as a task is, but keeps a call's time limit until it becomes one.
    if (storedCall.trigger ? record?.task : state.task) run.record.note({ task: true });
    if (own) void owned.released.then(() => server.retire());
  });
}
