import { messageOf, PatchbayError } from '../../base/errors.ts';
import type { RunState } from '../../store/durable/run-states.ts';
import { storeError } from '../../store/store-error.ts';
import { isForm, type LogEntry } from '../../workflow/engine/client-requests.ts';
import type { Progress } from '../../workflow/engine/run-host.ts';
import { errorResult } from '../../workflow/tools/tool-result.ts';
import type { Call, Outcome } from '../call.ts';
import type { DurableRuns } from './durable-runs.ts';
import { errorFrom } from './journal.ts';
import { howToFetch, pendingResult, waitingNotice } from './pending.ts';
import { awaitedIn, isForClient, type OpenQuestion, toQuestion } from './questions.ts';
import type { Pending } from './types.ts';

const POLL_MS = 1000;
const KEEP_ALIVE_MS = 5000;
/** A client that keeps giving unfit answers is not asked for ever: the question stays in the inbox. */
const MOST_TRIES = 5;

export interface RunNotification {
  progress?: Progress & { progress: number };
  entry?: LogEntry;
}

/** Watches a durable run for one request, in whichever process it runs, until there is something to reply with. */
export class RunWatcher {
  readonly #runs: DurableRuns;
  readonly #id: string;
  readonly #call: Omit<Call, 'args'>;
  readonly #prompts = new Map<string, AbortController>();
  readonly #tries = new Map<string, number>();
  readonly #fetching: boolean;
  /** When the client's own timeout began. */
  #waitingSince: number;
  #changed = false;
  #wakeUp = (): void => {};
  #progress = -1;
  #progressAt = 0;
  #storedProgress: string | null = null;

  /** `fetching` is for `get_run_result`, whose wait is limited for any run. Other calls' waits are limited only for a task. */
  constructor(runs: DurableRuns, id: string, call: Omit<Call, 'args'>, fetching = false) {
    this.#fetching = fetching;
    this.#runs = runs;
    this.#id = id;
    this.#call = call;
    const run = runs.owned.get(id)?.run;
    this.#waitingSince = run && call.request && run.call.request === call.request ? run.startedAt : Date.now();
  }

  /** `first` runs after subscribing, so no change that it causes is missed. Only its errors are thrown. */
  async outcome(first?: () => Promise<void>): Promise<Outcome<unknown>> {
    const { states, notifications, watchers } = this.#runs;
    const id = this.#id;
    watchers.add(this);
    states.changes.on(id, this.refresh);
    notifications.on(id, this.#forward);
    const stopListening = this.#call.cancellation?.onCancel(({ message }) => {
      this.#runs.stop(id, message).catch(() => {});
    });
    try {
      await first?.();
      return await this.#poll().catch((thrown) => {
        const cause = storeError(thrown, 'follow the run').message;
        const error = new PatchbayError('store_unavailable', `${cause} ${howToFetch(this.#runs.handleOf(id))}`);
        return { runId: id, status: 'error', result: errorResult(error, id), error };
      });
    } finally {
      stopListening?.();
      notifications.off(id, this.#forward);
      states.changes.off(id, this.refresh);
      for (const prompt of this.#prompts.values()) prompt.abort();
      watchers.delete(this);
    }
  }

  readonly refresh = (): void => {
    this.#changed = true;
    this.#wakeUp();
  };

  async #poll(): Promise<Outcome<unknown>> {
    const { states } = this.#runs;
    for (;;) {
      this.#changed = false;
      const state = await states.get(this.#id);
      if (!state) throw new Error('the run is gone');
      const { id: runId, status } = state;
      if (state.task && this.#call.peer?.tasks) return this.#pending(state, [], { task: true });
      if (status !== 'running') {
        const { result, error } = await states.storedOutcome(runId);
        return { runId, status, result, error: error && errorFrom(error) };
      }
      const outcome = await this.#whileUnfinished(state);
      if (outcome) return outcome;
      await this.#runs.ensureOwner(state);
      if (this.#changed) continue;
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.#wakeUp = resolve;
        timer = setTimeout(resolve, POLL_MS);
      });
      clearTimeout(timer);
    }
  }

  async #whileUnfinished(state: RunState): Promise<Outcome<unknown> | undefined> {
    const { peer, cancellation } = this.#call;
    const { questions, scheduling, closing } = this.#runs;
    const stopping = state.stop || cancellation?.reason;
    const open = stopping ? [] : await questions.open(this.#id);
    const answerable = open.filter(
      ({ key, ...asked }) =>
        isForClient(asked, peer?.capabilities) && (this.#prompts.has(key) || (this.#tries.get(key) ?? 0) < MOST_TRIES),
    );
    if (answerable.length > 0 && !peer?.ask)
      return this.#pending(state, open, { round: this.#round(state, answerable) });
    // A fetch that times out does not cancel the run, so the wait is not limited while a question is on screen.
    if (answerable.length > 0 && this.#fetching) this.#waitingSince = Date.now();
    const patienceMs = (state.task || this.#fetching) && peer?.patienceMs;
    const waitIsOver = patienceMs && Date.now() - this.#waitingSince >= patienceMs;
    const shuttingDown = closing || (scheduling.draining && state.owner === null);
    if (shuttingDown || waitIsOver || (open.length > 0 && answerable.length === 0)) return this.#pending(state, open);

    const stillOpen = new Set(answerable.map(({ key }) => key));
    for (const [key, prompt] of this.#prompts) if (!stillOpen.has(key)) prompt.abort();
    for (const question of answerable) if (!this.#prompts.has(question.key)) void this.#prompt(question);
    if (state.progress !== this.#storedProgress && state.progress && !this.#runs.owned.has(this.#id))
      this.#forward({ progress: JSON.parse(state.progress) });
    this.#storedProgress = state.progress;
    // Some clients restart their timeout when told of progress.
    if (peer?.timesOut && (state.task || answerable.length > 0) && Date.now() - this.#progressAt >= KEEP_ALIVE_MS) {
      const going = `Still running. ${howToFetch(this.#runs.handleOf(this.#id))}`;
      this.#forward({ progress: { progress: 0, message: answerable.length > 0 ? 'Waiting for an answer.' : going } });
    }
    return undefined;
  }

  async #prompt({ key, request }: OpenQuestion): Promise<void> {
    const { peer, identity } = this.#call;
    const { questions, states } = this.#runs;
    const prompt = new AbortController();
    this.#prompts.set(key, prompt);
    this.#tries.set(key, (this.#tries.get(key) ?? 0) + 1);
    try {
      await questions.answerAll(this.#id, { [key]: await peer?.ask?.(request, prompt.signal) }, [key], identity);
    } catch (error) {
      this.#tries.set(key, MOST_TRIES);
      // A question that this client cannot show can still be answered in the inbox.
      if (!prompt.signal.aborted && !isForm(request)) {
        const failed = questions.reply(this.#id, key, { failure: messageOf(error) }, identity);
        await failed.then(() => states.wake(this.#id)).catch(() => {});
      }
    }
    this.#prompts.delete(key);
    this.refresh();
  }

  readonly #forward = ({ progress, entry }: RunNotification): void => {
    if (entry) this.#call.peer?.log?.(entry);
    if (!progress) return;
    this.#progress = progress.progress > this.#progress ? progress.progress : this.#progress + 0.001;
    this.#progressAt = Date.now();
    this.#call.peer?.progress?.({ ...progress, progress: this.#progress });
  };

  #round({ id, round }: RunState, open: OpenQuestion[]): Pending['round'] {
    const until = open.reduce((last, { expiresAt }) => Math.max(last, expiresAt), 0);
    return {
      state: this.#runs.deps.signer.sign('round', { id, round, until }),
      requests: Object.fromEntries(open.map(({ key, request }) => [key, request])),
      questions: open.filter(({ request }) => isForm(request)).map((asked) => toQuestion(asked, asked.request)),
    };
  }

  async #pending({ id }: RunState, open: OpenQuestion[], more?: Partial<Pending>): Promise<Outcome<unknown>> {
    const handle = this.#runs.handleOf(id);
    const baseUrl = this.#runs.deps.baseUrl();
    const awaited = awaitedIn(open);
    const approval = awaited && { awaited, approval: waitingNotice(baseUrl, id, open) };
    const result = pendingResult(baseUrl, id, handle, open, await this.#runs.states.storedCall(id));
    const status = open.length > 0 ? 'waiting' : 'running';
    return { runId: id, status, result, error: undefined, pending: { handle, ...approval, ...more } };
  }
}
