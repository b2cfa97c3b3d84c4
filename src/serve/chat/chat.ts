import type { Identity } from '../../access/identity.ts';
import { Allowance } from '../../base/byte-budget.ts';
import { Cancellation } from '../../base/cancellation.ts';
import { PatchbayError, toPatchbayError } from '../../base/errors.ts';
import { chooseModel, openModel } from '../../models/model.ts';
import { maskForModel } from '../../models/prepare-request.ts';
import { RefusedTools } from '../../models/refused-tools.ts';
import type { Runtime } from '../../runtime/runtime.ts';
import { cancelRunsOf, catchUp, withdrawQuestions } from './asking-runs.ts';
import { Conversations, type Hold } from './conversations.ts';
import { converse, type Dialogue } from './dialogue.ts';
import { secretsTypedIn } from './secret-labels.ts';
import { callsOf, endEarly, INTERRUPTED, newTurn, pendingCalls, pendingId, replyOf, type Turn } from './turn.ts';
import type { ChatEvent, ChatReply, ChatRequest, ModelStatus } from './types.ts';

const STOP_TOPIC = 'chat.stop';
/** A detached reply holds no connection, so the limits on connections do not bound these. */
const MOST_DETACHED = 10;

export const stoppedByPerson = (): PatchbayError =>
  new PatchbayError('cancelled', 'The person stopped the reply. A write that had begun may have happened.');

export interface SendOptions {
  identity: Identity;
  /** Cancelling it with the code `cancelled` stops the reply, and keeps what there is of it. */
  cancellation?: Cancellation;
  /** The first event, `start`, comes once the request has been accepted. */
  onEvent?(event: ChatEvent): void;
  /** False when there is nobody to approve a call: the model then gets only the tools that need none. */
  canApprove?: boolean;
}

const chats = new WeakMap<Runtime, Chat>();

/** A workspace's chat, which every way in shares. */
export class Chat {
  readonly conversations: Conversations;
  readonly #runtime: Runtime;
  readonly #refusedTools = new RefusedTools();
  readonly #replying = new Map<Cancellation, { reply: Promise<unknown>; detachedBy: string | undefined }>();

  static of(runtime: Runtime): Chat {
    const chat = chats.get(runtime) ?? new Chat(runtime);
    chats.set(runtime, chat);
    return chat;
  }

  private constructor(runtime: Runtime) {
    this.#runtime = runtime;
    this.conversations = new Conversations(runtime.store.backend, (turn) => catchUp(runtime, turn));
    runtime.onClose(() => {
      for (const reply of this.#replying.keys()) reply.cancel(new PatchbayError('interrupted', INTERRUPTED.message));
      return Promise.allSettled([...this.#replying.values()].map(({ reply }) => reply));
    });
  }

  modelStatus(): ModelStatus {
    const { name, problem } = chooseModel(this.#runtime);
    return { provider: this.#runtime.settings.model.provider, name, problem };
  }

  /** Sends a message, answers what is pending or resumes a turn. The turn is stored by the time that this settles. */
  async send(request: ChatRequest, options: SendOptions): Promise<ChatReply> {
    const detachedBy = request.detach ? options.identity.caller.id : undefined;
    if (
      detachedBy &&
      [...this.#replying.values()].filter((one) => one.detachedBy === detachedBy).length >= MOST_DETACHED
    )
      throw new PatchbayError('rate_limited', `You have ${MOST_DETACHED} replies under way. Wait for one, or stop it.`);
    const cancellation = new Cancellation();
    const unlink = options.cancellation?.onCancel((reason) => cancellation.cancel(reason));
    // Not the request's own, since a detached reply outlasts its request.
    const allowance = Allowance.open(this.#runtime.limits, options.identity.caller.id);
    const reply = this.#send(request, options, cancellation, allowance);
    this.#replying.set(cancellation, { reply, detachedBy });
    try {
      return await reply;
    } finally {
      this.#replying.delete(cancellation);
      allowance.release();
      unlink?.();
    }
  }

  /** Stops a conversation's reply, in whichever process it runs. */
  async stop(id: string, identity: Identity): Promise<void> {
    const { holder } = await this.conversations.find(id, identity.caller.id);
    if (holder) await this.#runtime.store.bus.publish(STOP_TOPIC, holder);
  }

  async remove(id: string, identity: Identity): Promise<void> {
    await this.stop(id, identity);
    await cancelRunsOf(this.#runtime, id, identity);
    await this.conversations.remove(id, identity.caller.id);
  }

  async #send(
    request: ChatRequest,
    options: SendOptions,
    cancellation: Cancellation,
    allowance: Allowance,
  ): Promise<ChatReply> {
    const { identity, canApprove = true, onEvent: emit = () => {} } = options;
    const runtime = this.#runtime;
    checkRequest(request, identity);
    const model = await openModel(runtime, allowance);
    const message = request.message && maskForModel(runtime.secrets).text(request.message);
    const hold =
      request.conversation === undefined
        ? await this.conversations.create(identity.caller.id, message ?? '')
        : await this.conversations.hold(request.conversation, identity.caller.id);
    const stopListening = runtime.store.bus.subscribe(STOP_TOPIC, (holder) => {
      if (holder === hold.holder) cancellation.cancel(stoppedByPerson());
    });
    try {
      const { conversation } = hold;
      const { earlier, turn } = await this.#turnsFor(hold, identity, { ...request, message });
      const save = (): Promise<void> => this.conversations.save(hold, turn);
      if (message) {
        turn.typedSecrets = secretsTypedIn(runtime, request.message ?? '', message);
        await save();
      }
      emit({ type: 'start', conversation });
      const parties = { runtime, model, refusedTools: this.#refusedTools, identity, canApprove };
      if (turn.status === 'running')
        await finish({ ...parties, conversation, earlier, turn, cancellation, emit, save }, request);
      return replyOf(conversation, turn);
    } finally {
      stopListening();
      await this.conversations.release(hold);
    }
  }

  async #turnsFor(
    hold: Hold,
    identity: Identity,
    { message, approve = [], deny = [] }: ChatRequest,
  ): Promise<{ earlier: Turn[]; turn: Turn }> {
    const { turns } = this.#runtime.settings.chat;
    const stored = await this.conversations.lastTurns(hold.conversation, turns);
    const last = stored.at(-1);
    // An answer to a question that was settled elsewhere is no fault: the reply tells what became of the run.
    const offered = last?.status === 'waiting' ? pendingCalls(last).map(pendingId) : [];
    for (const turn of stored) if (await catchUp(this.#runtime, turn)) await this.conversations.save(hold, turn);
    // A running turn that nobody holds was cut off by a crash, and a new message is no answer to what waits.
    if (last?.status === 'running' || (last?.status === 'waiting' && message)) {
      await withdrawQuestions(this.#runtime, last, identity);
      endEarly(last, last.status === 'running' ? INTERRUPTED : undefined);
      await this.conversations.save(hold, last);
    }
    if (message) {
      return { earlier: stored.slice(stored.length < turns ? 0 : 1), turn: newTurn((last?.number ?? 0) + 1, message) };
    }
    const unknown = [...approve, ...deny].find((id) => !offered.includes(id));
    if (!last || unknown !== undefined) {
      const cause = `The call "${unknown?.slice(0, 100)}" is not waiting for an answer in this conversation.`;
      throw new PatchbayError('conflict', `${cause} It may have had one already.`);
    }
    if (last.status === 'waiting') last.status = 'running';
    return { earlier: stored.slice(0, -1), turn: last };
  }
}

async function finish(dialogue: Dialogue, request: ChatRequest): Promise<void> {
  const { turn, conversation, cancellation, runtime } = dialogue;
  try {
    await converse(dialogue, request);
    await dialogue.save();
  } catch (thrown) {
    const { code, message, status, details } = cancellation.reason ?? toPatchbayError(thrown);
    // Whoever is told to try again must know what has been done already.
    const ran = [...new Set(callsOf(turn).flatMap((call) => (call.status === 'ok' ? call.tool : [])))].join(', ');
    const warning = ran && ` These tools had run by then: ${ran}.`;
    const error = new PatchbayError(code, runtime.secrets.mask(message) + warning, {
      status,
      details: { ...details, conversation },
    });
    await withdrawQuestions(runtime, turn, dialogue.identity);
    endEarly(turn, code === 'cancelled' ? undefined : error.toJSON());
    // A conversation that was deleted meanwhile has nowhere to store its last turn.
    await dialogue.save().catch((failure) => failure.code === 'conflict' || Promise.reject(failure));
    if (code !== 'cancelled') throw error;
  }
}

function checkRequest(request: ChatRequest, identity: Identity): void {
  const { message, conversation, approve = [], deny = [], resume } = request;
  // Callers without a credential share one id, so they would share their conversations too.
  if (!identity.role)
    throw new PatchbayError('unauthorized', 'The chat needs a key, as "Authorization: Bearer <key>".');
  const refuse = (reason: string): never => {
    throw new PatchbayError('invalid_request', reason);
  };
  const answers = approve.length + deny.length > 0 || resume;
  if (answers && message !== undefined) refuse('Send either a "message", or "approve", "deny" and "resume", not both.');
  if (!answers && !message?.trim())
    refuse('The message is empty. Send a "message", or "approve" or "deny" a pending call.');
  if (answers && conversation === undefined) refuse('Say which "conversation" the answer is for.');
  if (approve.some((id) => deny.includes(id))) refuse('A call cannot be in both "approve" and "deny".');
}
