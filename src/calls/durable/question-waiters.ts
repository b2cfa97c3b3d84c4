import { setImmediate } from 'node:timers/promises';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import { raiseLimit } from '../../base/limits.ts';
import { formatDuration } from '../../base/quantities.ts';
import { questionName } from '../../catalog/tool-approvers.ts';
import { insertQuestions, listSettledQuestions } from '../../store/durable/questions.ts';
import type { QuestionRow } from '../../store/durable/tables.ts';
import type { AskOptions, ClientRequest } from '../../workflow/engine/client-requests.ts';
import type { StepContext } from '../../workflow/engine/step-context.ts';
import type { Run } from '../run.ts';
import type { OwnedRun } from './owned-run.ts';
import type { Asked, Reply, SecondPerson } from './questions.ts';

/** A request from code or a hosted service keeps that call open, so it cannot wait as long as an `ask` step can. */
const LONGEST_HOLD_MS = 15 * 60_000;

interface Waiter {
  row: Omit<QuestionRow, 'request'>;
  /** Encrypted only when it is stored: awaiting that earlier would split questions that were asked together. */
  asked: Asked;
  context: StepContext;
  resolve(result: unknown): void;
  reject(error: PatchbayError): void;
}

/** The owner's side of a run's questions: it stores them, and hands each answer to the step that waits for it. */
export class QuestionWaiters {
  readonly waiters = new Map<string, Waiter>();
  readonly #owned: OwnedRun;
  /** When each question so far expires. A key is never used twice. */
  readonly #expiries: Map<string, number>;
  readonly #counts = new Map<string, number>();
  #unstored: Waiter[] = [];
  #storing: Promise<void> = Promise.resolve();

  constructor(owned: OwnedRun, expiries: Map<string, number>) {
    this.#owned = owned;
    this.#expiries = expiries;
  }

  /** When the first of the open questions expires. */
  get dueAt(): number {
    let first = Number.POSITIVE_INFINITY;
    for (const { row } of this.waiters.values()) first = Math.min(first, row.expires_at);
    return first;
  }

  /** Resolves once the questions asked so far are in the store. */
  get stored(): Promise<void> {
    return this.#storing;
  }

  async ask(request: ClientRequest, context: StepContext, options: AskOptions): Promise<unknown> {
    const { run: root } = this.#owned;
    const { step, cancellation, trace } = context;
    const { approvers, signal } = options;
    const run = context.host as Run;
    const newKey = (): string => this.#newKey(options.key ?? (step.named ? step.id : step.kind));
    const key = run.journal?.questionOf(context, newKey) ?? newKey();
    const expires_at = this.#expiries.get(key) ?? Date.now() + longestWait(context);
    this.#expiries.set(key, expires_at);
    const masked = run.masked(request);
    const call = approvers && callOf(run);
    const secondPerson = call && { approvers, name: questionName(step), call };
    const asked = { request: masked, shown: asRecorded(masked, run), secondPerson };
    const blank = { answered_by: null, problem: null, answer: null };
    const row = {
      run: root.id,
      key,
      status: 'open' as const,
      asked_at: Date.now(),
      expires_at,
      ...blank,
    };

    let withdraw = (): void => {};
    const answered = new Promise((resolve, reject) => {
      const waiter = { row, asked, context, resolve, reject };
      withdraw = () => reject(new PatchbayError('cancelled', 'The question was withdrawn.'));
      this.waiters.set(key, waiter);
      if (this.#unstored.push(waiter) === 1) this.#storing = this.#storing.then(() => this.#store());
    });
    if (signal?.aborted) withdraw();
    signal?.addEventListener('abort', withdraw);
    const stopWaiting = run.waits.start();
    trace.waiting(true);
    try {
      return await cancellation.race(answered);
    } finally {
      signal?.removeEventListener('abort', withdraw);
      trace.waiting(false);
      stopWaiting();
      if (this.waiters.delete(key) && !root.cancellation.reason) this.#withdraw(key).catch(() => {});
    }
  }

  /** Hands over the answers that have come, and ends the wait for those whose time is up. */
  async deliver(beforeResuming: () => Promise<void>): Promise<void> {
    const { run, runs } = this.#owned;
    await this.#storing;
    if (this.waiters.size === 0) return;
    for (const [key, { row }] of this.waiters)
      if (row.expires_at <= Date.now()) await runs.questions.close(run.id, key);
    const settled = await listSettledQuestions(runs.states.db, run.id, [...this.waiters.keys()]);
    if (settled.length > 0) await beforeResuming();
    for (const { key, answer, answered_by } of settled) {
      const reply = answer === null ? undefined : await runs.states.sealer.open<Reply>(answer);
      const waiter = this.waiters.get(key);
      if (!waiter || run.cancellation.reason) continue;
      this.waiters.delete(key);
      const signature = reply && 'result' in reply ? reply.signature : undefined;
      if (reply) waiter.context.trace.note({ answeredBy: answered_by, ...signature });
      if (!reply) waiter.reject(expired(waiter));
      else if ('result' in reply) waiter.resolve(signature ? { ...Object(reply.result), ...signature } : reply.result);
      else waiter.reject(new PatchbayError('upstream_error', `The client could not answer: ${reply.failure}`));
    }
  }

  /** Stores questions from parallel steps in one batch, after the checkpoints of the steps before them. */
  async #store(): Promise<void> {
    await setImmediate();
    const waiters = this.#unstored;
    this.#unstored = [];
    const { run, runs } = this.#owned;
    const sealed = async ({ row, asked }: Waiter) => ({ ...row, request: await runs.states.sealer.seal(asked) });
    const askers = new Set(waiters.flatMap(({ context }) => (context.host as Run).lineage));
    try {
      await this.#owned.retryDuringOutage(async () => {
        await this.#owned.store();
        await Promise.all([...askers].map((asker) => asker.record.storeAsWaiting()));
        await insertQuestions(runs.states.db, await Promise.all(waiters.map(sealed)));
      });
      this.#owned.detach();
      await runs.states.announce(run.id);
    } catch (error) {
      for (const { reject } of waiters) reject(toPatchbayError(error));
    }
  }

  async #withdraw(key: string): Promise<void> {
    const { run, runs } = this.#owned;
    await this.#storing;
    await runs.questions.close(run.id, key);
    await runs.states.announce(run.id);
  }

  #newKey(name: string): string {
    for (let count = (this.#counts.get(name) ?? 0) + 1; ; count++) {
      const key = count === 1 ? name : `${name}-${count}`;
      if (this.#expiries.has(key)) continue;
      this.#counts.set(name, count);
      return key;
    }
  }
}

const callOf = (run: Run): SecondPerson['call'] => ({
  server: run.call.calledOn ?? run.serverId,
  tool: run.tool,
  arguments: writeJson(run.masked(run.checkedArgs ?? run.call.args)),
});

/** The inbox is open to people who may not see a tool's sensitive fields. */
function asRecorded(request: ClientRequest, { sensitive, call }: Run): ClientRequest {
  sensitive?.learn(call.args);
  return sensitive
    ? { ...request, params: { ...request.params, message: sensitive.hide(request.params?.message) } }
    : request;
}

const longestWait = ({ step, host }: StepContext): number =>
  step.action.gate ? (step.timeoutMs ?? host.limits.answer) : Math.min(host.limits.answer, LONGEST_HOLD_MS);

function expired({ context }: Waiter): PatchbayError {
  const { step } = context;
  const setting = step.timeoutMs === undefined ? raiseLimit('answer') : 'To allow more, raise "timeout" on the step.';
  const cause = `No answer came within ${formatDuration(longestWait(context))}, which counts as a no.`;
  return new PatchbayError('expired', step.action.gate ? `${cause} ${setting}` : cause);
}
