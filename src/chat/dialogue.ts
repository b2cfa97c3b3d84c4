import { randomUUID } from 'node:crypto';
import type { Identity } from '../access/identity.ts';
import type { Cancellation } from '../base/cancellation.ts';
import { PatchbayError } from '../base/errors.ts';
import { RESULT_LINK_PREFIX } from '../catalog/long-results.ts';
import { DEFAULT_RETRY, isRepeatable, withRetries } from '../engine/retry.ts';
import type { Model } from '../models/model.ts';
import { CUT_REPLY, type ModelReply, type ModelRequest, requestReply } from '../models/request-reply.ts';
import { addTokens } from '../models/token-use.ts';
import type { Runtime } from '../runtime/runtime.ts';
import { promptFor } from './prompt.ts';
import { answerPending, runCalls } from './run-calls.ts';
import { type Plan, Toolbox } from './toolbox.ts';
import { callsOf, pendingCalls, type Turn } from './turn.ts';
import type { ChatCall, ChatEvent, ChatRequest } from './types.ts';

/** From a service's start: long enough for `npx`, and one that hangs holds up no later message. */
const SERVICES_WAIT_MS = 10_000;
const MOST_CALLS_AT_ONCE = 32;
const TOO_MANY_CALLS = `This call did not run: make at most ${MOST_CALLS_AT_ONCE} at once.`;
const LAST_ROUND = 'You can call no more tools now. Answer with what you have, and say what is missing.';

export interface Dialogue {
  runtime: Runtime;
  model: Model;
  identity: Identity;
  /** False when there is nobody to approve a call. */
  attended: boolean;
  conversation: string;
  /** The turns before this one that the model sees. */
  earlier: readonly Turn[];
  turn: Turn;
  cancellation: Cancellation;
  emit(event: ChatEvent): void;
  save(): Promise<void>;
}

/** Carries a turn on until it has its answer or waits for the person. */
export async function converse(dialogue: Dialogue, answers: ChatRequest): Promise<void> {
  const { runtime, identity, attended, turn, cancellation } = dialogue;
  const openToolbox = (): Toolbox => new Toolbox(runtime, identity, attended);
  const providers = [...runtime.catalog.servers.values()].flatMap((server) => server.providers);
  await cancellation.race(Promise.all(providers.map((provider) => provider.ready?.(SERVICES_WAIT_MS))));
  const waiting = turn.rounds.at(-1);
  if (waiting) await runCalls(dialogue, waiting, await answerPending(dialogue, waiting, answers, openToolbox()));
  while (pendingCalls(turn).length === 0) {
    await dialogue.save();
    const toolbox = openToolbox();
    const { rounds } = runtime.settings.chat;
    const last = turn.rounds.length >= rounds;
    const limit = `The model used all ${rounds} rounds of tool calls. To allow more, raise chat.rounds in patchbay.yaml.`;
    const reply = await askForReply(dialogue, requestFor(dialogue, toolbox, last));
    turn.usage = addTokens(turn.usage, reply.usage);
    const wanted = reply.parts.filter((part) => part.type === 'tool-call');
    if (last && wanted.length > 0) throw new PatchbayError('limit_exceeded', limit, { status: 502 });
    const planned = new Map<ChatCall, Plan['run']>();
    for (const [index, { toolName, input }] of wanted.entries()) {
      // A reply that was cut may have lost some of the arguments.
      const refusal = reply.cut ? CUT_REPLY : index >= MOST_CALLS_AT_ONCE && TOO_MANY_CALLS;
      const plan = await toolbox.plan(
        toolName,
        input,
        refusal ? new PatchbayError('limit_exceeded', refusal) : undefined,
      );
      const status = plan.needsApproval ? 'pending' : 'running';
      planned.set({ id: randomUUID(), tool: plan.tool, args: plan.args, status }, plan.run);
    }
    const round = { parts: reply.parts, calls: [...planned.keys()] };
    turn.rounds.push(round);
    if (planned.size === 0) {
      turn.notice = reply.cut ? CUT_REPLY : last ? limit : undefined;
      turn.status = 'done';
      return;
    }
    await runCalls(dialogue, round, planned);
  }
  cancellation.throwIfCancelled();
  turn.status = 'waiting';
}

function requestFor({ runtime, earlier, turn }: Dialogue, toolbox: Toolbox, last: boolean): ModelRequest {
  const turns = [...earlier, turn];
  const tools = toolbox.definitions(turns.flatMap(callsOf).some((call) => call.text?.includes(RESULT_LINK_PREFIX)));
  const prompt = promptFor(turns, [...toolbox.serverNotes(), runtime.settings.chat.system, last && LAST_ROUND]);
  return tools.length === 0 ? { prompt } : { prompt, tools, toolChoice: last ? { type: 'none' } : undefined };
}

/** What the person has read of a reply that then stops stays in the turn. */
async function askForReply({ model, turn, cancellation, emit }: Dialogue, request: ModelRequest): Promise<ModelReply> {
  let shown = { reasoning: '', text: '' };
  const onText = (type: 'text' | 'reasoning', text: string): void => {
    shown[type] += text;
    emit({ type, text });
  };
  emit({ type: 'round' });
  try {
    return await withRetries(() => requestReply(model, request, cancellation, onText), {
      policy: DEFAULT_RETRY,
      cancellation,
      mayRepeat: (error) => isRepeatable(error, true),
      onRetry({ message }, pauseMs) {
        shown = { reasoning: '', text: '' };
        emit({ type: 'retry', message, pauseMs });
      },
    });
  } catch (error) {
    const parts = (['reasoning', 'text'] as const).flatMap((type) => (shown[type] ? { type, text: shown[type] } : []));
    if (parts.length > 0) turn.rounds.push({ parts, calls: [] });
    throw error;
  }
}
