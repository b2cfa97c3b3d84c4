import { randomUUID } from 'node:crypto';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { writeJson } from '../../base/exact-json.ts';
import type { Answer } from '../../calls/durable/types.ts';
import { errorResult } from '../../workflow/tools/tool-result.ts';
import { followRun } from './asking-runs.ts';
import type { Dialogue } from './dialogue.ts';
import { storeResult } from './read-result.ts';
import type { Plan, Toolbox } from './toolbox.ts';
import { type Asking, INTERRUPTED, pendingId, type Round } from './turn.ts';
import type { ChatCall, ChatRequest } from './types.ts';

export type Work = Map<ChatCall, Plan['run']>;

/** Applies the person's answers to a round's pending calls, and gives the calls that can now go on. */
export async function answerPending(
  { runtime, emit }: Dialogue,
  round: Round,
  { approve = [], deny = [], answers }: ChatRequest,
  toolbox: Toolbox,
): Promise<Work> {
  const work: Work = new Map();
  for (const [index, { toolName, input }] of round.parts.filter((part) => part.type === 'tool-call').entries()) {
    const call = round.calls[index] as ChatCall;
    const id = pendingId(call);
    const yes = approve.includes(id);
    const asking = round.asking?.[call.id];
    if (asking && call.status === 'running') work.set(call, (from) => followRun(runtime, call, asking, from));
    else if (call.settledElsewhere) emit({ type: 'call', call: { ...call } });
    if (call.status !== 'pending' || !(yes || deny.includes(id))) continue;
    if (asking) {
      const answer: Answer = yes ? { action: 'accept', content: answers?.[id] ?? {} } : { action: 'decline' };
      asking.answers[asking.unanswered.shift()?.key ?? ''] = answer;
      putNextQuestion(call, asking);
      if (!call.question) work.set(call, (from) => followRun(runtime, call, asking, from));
    } else if (yes) {
      // Planned again, since the tools and the caller's rights may have changed while it waited.
      let plan = await toolbox.plan(toolName, input);
      if (plan.tool !== call.tool || writeJson(plan.args) !== writeJson(call.args)) {
        const changed = `The approval was for ${call.tool}, which this call no longer means.`;
        plan = await toolbox.plan(toolName, input, new PatchbayError('conflict', changed));
      }
      call.status = 'running';
      work.set(call, plan.run);
    } else {
      Object.assign(call, { status: 'denied', text: 'The person said no to this call. Do not try it again unasked.' });
    }
    if (!work.has(call)) emit({ type: 'call', call: { ...call } });
  }
  return work;
}

/** The calls are stored as running before any begins, so that no crash can leave an approval to be used again. */
export async function runCalls(dialogue: Dialogue, round: Round, work: Work): Promise<void> {
  await dialogue.save();
  dialogue.cancellation.throwIfCancelled();
  const ended = await Promise.allSettled(
    [...work].map(async ([call, run]) => {
      dialogue.emit({ type: 'call', call: { ...call } });
      if (call.status !== 'running') return;
      await runCall(dialogue, round, call, run);
      dialogue.emit({ type: 'call', call: { ...call } });
      // At once, so that a crash during a slower call does not lose this one's result.
      await dialogue.save();
    }),
  );
  for (const outcome of ended) if (outcome.status === 'rejected') throw outcome.reason;
}

async function runCall(dialogue: Dialogue, round: Round, call: ChatCall, run: Plan['run']): Promise<void> {
  const { runtime, identity, conversation, canApprove, emit } = dialogue;
  // Its own, because a call that times out cancels it, and that must not end the turn.
  const cancellation = new Cancellation();
  const unlink = dialogue.cancellation.onCancel((reason) => cancellation.cancel(reason));
  const outcome = await run({
    identity,
    conversation,
    cancellation,
    client: { via: 'chat', name: dialogue.model.api.modelId },
    peer: {
      progress: (progress) => emit({ type: 'progress', id: call.id, ...progress }),
      capabilities: canApprove ? { elicitation: {} } : undefined,
    },
  })
    .catch(
      (error): ReturnType<Plan['run']> =>
        Promise.resolve({ result: errorResult(toPatchbayError(error), call.run ?? '') }),
    )
    .finally(unlink);
  call.run = outcome.runId ?? call.run;
  call.awaited = undefined;
  const { round: asked, awaited, approval } = outcome.pending ?? {};
  if (asked && asked.questions.length > 0) {
    const asking = { unanswered: [...asked.questions], answers: {} };
    round.asking = { ...round.asking, [call.id]: asking };
    putNextQuestion(call, asking);
    return;
  }
  if (awaited && canApprove) {
    round.asking = { ...round.asking, [call.id]: { unanswered: [], answers: {} } };
    Object.assign(call, { awaited, text: approval, settledElsewhere: undefined });
    return;
  }
  if (outcome.pending && outcome.status === 'running' && runtime.durable.draining) {
    // This process is stopping, and another will finish the run. The conversation learns the outcome from there.
    round.asking = { ...round.asking, [call.id]: { unanswered: [], answers: {} } };
    throw new PatchbayError('interrupted', INTERRUPTED.message);
  }
  storeResult(call, outcome);
  if (outcome.result.isError && dialogue.cancellation.reason) call.status = 'stopped';
}

function putNextQuestion(call: ChatCall, { unanswered: [next] }: Asking): void {
  call.settledElsewhere = undefined;
  call.status = next ? 'pending' : 'running';
  call.question = next && { id: randomUUID(), message: next.message, schema: next.schema, expiresAt: next.expiresAt };
}
