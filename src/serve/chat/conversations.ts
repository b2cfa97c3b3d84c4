import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { PatchbayError } from '../../base/errors.ts';
import { parseJson, writeJson } from '../../base/exact-json.ts';
import type { Backend } from '../../store/backend.ts';
import {
  type ConversationWithUsage,
  deleteConversation,
  findConversation,
  holdConversation,
  insertConversation,
  listConversations,
  listTurnBodies,
  releaseConversation,
  saveTurn,
} from '../../store/conversations.ts';
import { endEarly, INTERRUPTED, showTurn, type Turn } from './turn.ts';
import type { Conversation, ConversationSummary } from './types.ts';

const ID = /^[0-9a-f-]{36}$/;
const TITLE = /^.{0,80}/u;
/** A reply that has just been stopped needs a moment to let go. */
const WAIT_FOR_HOLD_MS = 1500;

/** The right to change one conversation, which one request has at a time across all processes. */
export interface Hold {
  conversation: string;
  holder: string;
  /** The latest save. The next one waits for it, so that an older state cannot be stored last. */
  saved?: Promise<void>;
}

/** Stored conversations. One that belongs to another caller is answered exactly as one that does not exist. */
export class Conversations {
  readonly #backend: Backend;
  readonly #catchUp: (turn: Turn) => Promise<unknown>;
  readonly #holders = new Set<string>();

  /** `catchUp` brings a turn's calls up to date with their runs. */
  constructor(backend: Backend, catchUp = async (_turn: Turn): Promise<unknown> => undefined) {
    this.#backend = backend;
    this.#catchUp = catchUp;
  }

  async create(callerId: string, firstMessage: string): Promise<Hold> {
    const hold = this.#newHold(randomUUID());
    const title = TITLE.exec(firstMessage.replace(/[\s\p{Cc}]+/gu, ' ').trim())?.[0] ?? '';
    const now = Date.now();
    const row = { caller_id: callerId, title, created_at: now, updated_at: now, holder: hold.holder };
    await insertConversation(this.#backend.db, { id: hold.conversation, ...row });
    return hold;
  }

  async hold(id: string, callerId: string): Promise<Hold> {
    const hold = this.#newHold(id);
    try {
      for (const deadline = Date.now() + WAIT_FOR_HOLD_MS; Date.now() < deadline; await sleep(50)) {
        const { holder } = await this.find(id, callerId);
        if (await this.#isActive(holder)) continue;
        if (await holdConversation(this.#backend.db, hold, holder)) return hold;
      }
      throw new PatchbayError('conflict', 'This conversation is still answering. Wait for the reply, or stop it.');
    } catch (error) {
      this.#holders.delete(hold.holder);
      throw error;
    }
  }

  async release(hold: Hold): Promise<void> {
    this.#holders.delete(hold.holder);
    await releaseConversation(this.#backend.db, hold);
  }

  /** Fails when the hold is gone, which stops the turn before it calls anything more. */
  save(hold: Hold, turn: Turn): Promise<void> {
    const store = (): Promise<void> => this.#store(hold, turn);
    hold.saved = hold.saved?.then(store, store) ?? store();
    return hold.saved;
  }

  async #store(hold: Hold, turn: Turn): Promise<void> {
    const { inputTokens, outputTokens } = turn.usage;
    const values = { input_tokens: inputTokens, output_tokens: outputTokens, body: writeJson(turn) };
    if (!(await saveTurn(this.#backend.db, hold, { number: turn.number, ...values })))
      throw new PatchbayError('conflict', 'The conversation was deleted or taken over during this reply.');
  }

  /** Oldest first. */
  async lastTurns(id: string, count?: number): Promise<Turn[]> {
    return (await listTurnBodies(this.#backend.db, id, count)).map((body) => parseJson(body));
  }

  /** Newest first. `before` is the `updatedAt` of the last one on the page before. */
  async list(callerId: string, limit: number, before?: string): Promise<ConversationSummary[]> {
    const rows = await listConversations(this.#backend.db, callerId, limit, before ? Date.parse(before) : undefined);
    return rows.map(summaryOf);
  }

  async get(id: string, callerId: string): Promise<Conversation> {
    const row = await this.find(id, callerId);
    const turns = await this.lastTurns(id);
    await Promise.all(turns.map(this.#catchUp));
    const last = turns.at(-1);
    // A turn that began or ended between these reads must not be taken for one whose process died.
    if (last?.status === 'running' && !(await this.#isActive(row.holder))) {
      if ((await this.find(id, callerId)).updated_at === row.updated_at) endEarly(last, INTERRUPTED);
    }
    return { ...summaryOf(row), turns: turns.map(showTurn) };
  }

  async remove(id: string, callerId: string): Promise<void> {
    await this.find(id, callerId);
    await deleteConversation(this.#backend.db, id);
  }

  async find(id: string, callerId: string): Promise<ConversationWithUsage> {
    const row = ID.test(id) && (await findConversation(this.#backend.db, id, callerId));
    if (row) return row;
    const cause = `You have no conversation "${id.slice(0, 100)}"; it may have expired.`;
    throw new PatchbayError('not_found', `${cause} Start a new one.`);
  }

  #newHold(conversation: string): Hold {
    const holder = `${this.#backend.processTag}:${randomUUID()}`;
    this.#holders.add(holder);
    return { conversation, holder };
  }

  async #isActive(holder: string | null): Promise<boolean> {
    if (holder === null) return false;
    const [processTag = ''] = holder.split(':');
    return processTag === this.#backend.processTag ? this.#holders.has(holder) : this.#backend.isAlive(processTag);
  }
}

function summaryOf(row: ConversationWithUsage): ConversationSummary {
  return {
    id: row.id,
    title: row.title,
    createdAt: new Date(Number(row.created_at)).toISOString(),
    updatedAt: new Date(Number(row.updated_at)).toISOString(),
    usage: { inputTokens: Number(row.input_tokens), outputTokens: Number(row.output_tokens) },
  };
}
