import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Identity } from '../../access/identity.ts';
import { messageOf, PatchbayError } from '../../base/errors.ts';
import type { PlainObject } from '../../base/exact-json.ts';
import { parseJson, writeJson } from '../../base/exact-json.ts';
import { advanceRound, deleteExpiredRuns, listDueRuns, type RunState } from '../../store/durable/run-states.ts';
import type { Tool } from '../../workflow/tools/operation.ts';
import type { Call, Outcome } from '../call.ts';
import type { Run } from '../run.ts';
import type { DurableDependencies } from './dependencies.ts';
import { OwnedRun } from './owned-run.ts';
import { Questions } from './questions.ts';
import { CallerCheck } from './rights.ts';
import { RunStates, type StoredCall } from './run-states.ts';
import { type RunNotification, RunWatcher } from './run-watcher.ts';
import { takeOver, toolAsItWas } from './takeover.ts';
import type { Scheduling } from './types.ts';

/** How long `get_run_result` waits for a run that is still going. */
const FETCH_WAIT_MS = 20_000;
const REPLY_WAIT_MS = 2000;

/** The runs that wait or outlive a request, whichever process has them. */
export class DurableRuns {
  readonly deps: DurableDependencies;
  readonly scheduling: Scheduling;
  readonly states: RunStates;
  readonly questions: Questions;
  readonly callerCheck = new CallerCheck(this);
  readonly owned = new Map<string, OwnedRun>();
  readonly watchers = new Set<RunWatcher>();
  /** Carries an owned run's progress and logs to its watchers in this process. */
  readonly notifications = new EventEmitter<Record<string, [RunNotification]>>().setMaxListeners(0);
  closing = false;
  readonly #takeovers = new Map<string, Promise<void>>();

  constructor(deps: DurableDependencies, scheduling: Scheduling) {
    this.scheduling = scheduling;
    this.deps = deps;
    this.states = new RunStates(deps.store, deps.keyring);
    this.questions = new Questions(this.states);
  }

  /** Pass `resumable` only before the first step: a run that lacks earlier checkpoints cannot leave this process. */
  makeDurable(run: Run, resumable = false): OwnedRun {
    if (run.owned) return run.owned;
    if (run.record.ended) throw new PatchbayError('conflict', 'The call has ended, so its client cannot be reached.');
    return new OwnedRun(this, run, storedCallOf(run), resumable && !run.call.interceptors?.length);
  }

  toolAsItWas(which: Parameters<typeof toolAsItWas>[1]): ReturnType<typeof toolAsItWas> {
    return toolAsItWas(this.deps, which);
  }

  /** Signed so that it cannot be guessed: a public server's callers share one id, and only the handle tells them apart. */
  handleOf(id: string): string {
    return this.deps.signer.sign('run', id);
  }

  /** A forged handle, an old one and another caller's all get the same answer. */
  async find(handle: string, { caller }: Identity): Promise<RunState> {
    const id = this.deps.signer.verify<string>('run', handle);
    const state = id === undefined ? undefined : await this.states.get(id);
    if (state?.caller_id === caller.id) return state;
    throw new PatchbayError(
      'not_found',
      'There is no such run of yours. A result is kept for a day after its run ends.',
    );
  }

  /** For `get_run_result`. Cancelling the fetch does not cancel the run. */
  async fetch(handle: string, { identity, client, peer }: Omit<Call, 'args'>): Promise<Outcome<unknown>> {
    const { id } = await this.find(handle, identity);
    // A client that can be asked during a call gets the questions that its first call left open.
    const asking = peer?.ask && { ask: peer.ask, capabilities: peer.capabilities };
    const call = { identity, client, peer: { ...asking, patienceMs: FETCH_WAIT_MS } };
    return new RunWatcher(this, id, call, true).outcome();
  }

  async resume(token: string, answers: Record<string, unknown>, call: Omit<Call, 'args'>): Promise<Outcome<unknown>> {
    const again = 'Call the tool again to be asked anew.';
    const ticket = this.deps.signer.verify<{ id: string; round: number; until: number }>('round', token);
    const state = ticket && (await this.states.get(ticket.id));
    if (ticket && ticket.until <= Date.now()) throw new PatchbayError('expired', `The question has expired. ${again}`);
    if (!ticket || state?.caller_id !== call.identity.caller.id)
      throw new PatchbayError('invalid_request', `This state was not given to you, or has been changed. ${again}`);
    const { id, round } = ticket;
    if (
      call.request &&
      !isDeepStrictEqual(subjectOf(call.request), subjectOf((await this.states.storedCall(id)).request))
    )
      throw new PatchbayError('invalid_request', 'This state is for another request. Repeat the first one unchanged.');
    if (!(await advanceRound(this.states.db, id, round)))
      throw new PatchbayError('invalid_request', `This state has been used already. ${again}`);
    return new RunWatcher(this, id, call).outcome(() => this.answer(id, answers, call.identity));
  }

  /** For the run's own client. A question with an invalid answer or none stays open, and is asked again. */
  async answer(id: string, answers: Record<string, unknown>, identity: Identity): Promise<void> {
    const keys = (await this.questions.open(id)).map(({ key }) => key);
    await this.questions.answerAll(id, answers, keys, identity);
    await this.ensureOwner(id);
  }

  async stop(id: string, reason: string): Promise<void> {
    await this.states.wake(id, reason);
    await this.ensureOwner(id);
  }

  /** If the run is due and no living process owns it, queues it or takes it over. */
  async ensureOwner(run: string | RunState, fromQueue = false): Promise<void> {
    const state = typeof run === 'string' ? await this.states.get(run) : run;
    const { scheduling } = this;
    if (state?.status !== 'running' || state.due_at > Date.now()) return;
    const { id, owner } = state;
    if (owner !== null && owner !== this.states.processTag && (await this.deps.store.backend.isAlive(owner))) return;
    if (this.owned.has(id) || this.#takeovers.has(id)) return this.#takeovers.get(id);
    if (scheduling.queue && state.task && !state.stop && !fromQueue) return scheduling.queue.add(id);
    // While draining, a process still finishes a call whose caller is connected, but starts no task.
    if (this.closing || (scheduling.draining && (state.task || !this.#isWatched(id)))) return;
    const takeover = takeOver(this, state).finally(() => this.#takeovers.delete(id));
    this.#takeovers.set(id, takeover);
    return takeover;
  }

  async work(id: string): Promise<void> {
    await this.ensureOwner(id, true);
    await this.owned.get(id)?.released;
  }

  /** Finds owners for the runs that are due, and deletes old results. */
  async sweep(): Promise<void> {
    const alive = new Map<string, boolean>();
    for (const state of await listDueRuns(this.states.db)) {
      const { owner } = state;
      if (owner !== null && owner !== this.states.processTag) {
        if (!alive.has(owner)) alive.set(owner, await this.deps.store.backend.isAlive(owner));
        if (alive.get(owner)) continue;
      }
      await this.ensureOwner(state).catch((error) =>
        this.deps.log.warn(`Run ${state.id} could not be taken over yet: ${messageOf(error)}`),
      );
    }
    await deleteExpiredRuns(this.states.db);
  }

  /** Suspends this process's runs for another to resume. A call whose caller is connected runs on, unless `all`. */
  async handOver(all = false): Promise<void> {
    await Promise.allSettled(this.#takeovers.values());
    const going = [...this.owned.values()].filter(
      ({ run }) => all || run.record.facts?.task || !this.#isWatched(run.id),
    );
    await Promise.all(going.map((owned) => owned.handOver()));
    for (const watcher of this.watchers) watcher.refresh();
    // Closing a caller's connection before it has its reply would cancel the run.
    const unanswered = (): boolean => going.some(({ run }) => !this.owned.has(run.id) && this.#isWatched(run.id));
    for (const deadline = Date.now() + REPLY_WAIT_MS; unanswered() && Date.now() < deadline; ) await sleep(5);
  }

  async close(): Promise<void> {
    this.closing = true;
    await this.handOver(true);
    const stopping = 'Patchbay stopped during this call. A write that had begun may have happened.';
    for (const { run } of this.owned.values()) run.cancellation.cancel(new PatchbayError('interrupted', stopping));
    await Promise.all([...this.owned.values()].map(({ released }) => released));
    while (this.watchers.size > 0) await sleep(5);
  }

  #isWatched(id: string): boolean {
    return this.notifications.listenerCount(id) > 0;
  }
}

function storedCallOf(run: Run): StoredCall {
  const { args, identity, client, conversation, draft, calledOn, sensitive, fullResult: whole } = run.call;
  const { listing, adjustments } = run.operation as Partial<Tool>;
  return {
    ...{ args, identity, client, conversation, draft, calledOn, sensitive, whole, request: run.request },
    ...{ server: run.serverId, version: run.server?.version ?? null, tool: run.tool, adjustments },
    capabilities: run.client?.capabilities,
    isTool: !!listing,
    hasOutputSchema: !!listing?.outputSchema,
  };
}

/** The parts of a request that must be the same when a client repeats it with answers. */
function subjectOf(request: unknown): unknown {
  const { method, params = {} } = request as { method: string; params?: PlainObject };
  return parseJson(writeJson([method, params.name, params.uri, params.arguments ?? {}]));
}
