import { randomUUID } from 'node:crypto';
import type { Identity } from '../../access/identity.ts';
import type { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError } from '../../base/errors.ts';
import type { Model } from '../../models/model.ts';
import type { RefusedTools } from '../../models/refused-tools.ts';
import { CUT_REPLY, type ModelReply } from '../../models/request-reply.ts';
import { addTokens } from '../../models/token-use.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { askForReply } from './ask-for-reply.ts';
import { answerPending, runCalls, type Work } from './run-calls.ts';
import { describeShortfall, roundsUsed } from './shortfall.ts';
import { Toolbox } from './toolbox.ts';
import { needsAnswer, type Turn } from './turn.ts';
import type { ChatEvent, ChatRequest } from './types.ts';

/** From a service's start: long enough for `npx`, and one that hangs holds up no later message. */
const SERVICES_WAIT_MS = 10_000;
const MOST_CALLS_AT_ONCE = 32;
const TOO_MANY_CALLS = `This call did not run: make at most ${MOST_CALLS_AT_ONCE} at once.`;

export interface Dialogue {
  runtime: Runtime;
  model: Model;
  refusedTools: RefusedTools;
  identity: Identity;
  /** False when there is nobody to approve a call. */
  canApprove: boolean;
  conversation: string;
  /** The turns before this one that the model sees. */
  earlier: readonly Turn[];
  turn: Turn;
  cancellation: Cancellation;
  emit(event: ChatEvent): void;
  save(): Promise<void>;
}

/** Carries a turn on until it has its answer or waits for the person. */
export async function converse(dialogue: Dialogue, request: ChatRequest): Promise<void> {
  const { runtime, canApprove, earlier, turn, cancellation } = dialogue;
  const openToolbox = async (): Promise<Toolbox> => {
    if (request.detach) await renewIdentity(dialogue);
    return new Toolbox(runtime, dialogue.identity, canApprove, [...earlier, turn]);
  };
  const providers = [...runtime.catalog.servers.values()].flatMap((server) => server.providers);
  await cancellation.race(Promise.all(providers.map((provider) => provider.ready?.(SERVICES_WAIT_MS))));
  const waiting = turn.rounds.at(-1);
  if (waiting) await runCalls(dialogue, waiting, await answerPending(dialogue, waiting, request, await openToolbox()));
  while (!needsAnswer(turn)) {
    const { rounds } = runtime.settings.chat;
    const last = turn.rounds.length >= rounds;
    if (last) Object.assign(turn.rounds.at(-1) ?? {}, { last });
    const reply = await askForReply(dialogue, await openToolbox(), last);
    turn.usage = addTokens(turn.usage, reply.usage);
    const planned = await planCalls(reply, await openToolbox());
    if (last && planned.size > 0) throw new PatchbayError('limit_exceeded', roundsUsed(rounds), { status: 502 });
    const { parts, providerMetadata, binding, cut } = reply;
    const round = { parts, providerMetadata, binding, calls: [...planned.keys()] };
    turn.rounds.push(round);
    if (planned.size === 0) {
      if (cut || last) turn.shortfall = { ...turn.shortfall, ...(cut ? { cut } : { rounds }) };
      turn.notice = turn.shortfall && describeShortfall(turn.shortfall);
      turn.status = 'done';
      return;
    }
    await runCalls(dialogue, round, planned);
  }
  cancellation.throwIfCancelled();
  turn.status = 'waiting';
}

async function planCalls({ parts, cut }: ModelReply, toolbox: Toolbox): Promise<Work> {
  const planned: Work = new Map();
  for (const [index, { toolName, input }] of parts.filter((part) => part.type === 'tool-call').entries()) {
    // A reply that was cut may have lost some of the arguments.
    const refusal = cut ? CUT_REPLY : index >= MOST_CALLS_AT_ONCE && TOO_MANY_CALLS;
    const plan = await toolbox.plan(
      toolName,
      input,
      refusal ? new PatchbayError('limit_exceeded', refusal) : undefined,
    );
    const status = plan.needsApproval ? 'pending' : 'running';
    planned.set({ id: randomUUID(), tool: plan.tool, args: plan.args, status }, plan.run);
  }
  return planned;
}

/** A reply that outlives its request must not outlive its caller's rights. */
async function renewIdentity(dialogue: Dialogue): Promise<void> {
  const identity = await dialogue.runtime.access.currentIdentity(dialogue.identity);
  if (!identity) throw new PatchbayError('forbidden', "The reply did not go on, because its caller's access ended.");
  dialogue.identity = identity;
}
