import type { ErrorData } from '../base/errors.ts';
import type { Answer, Question } from '../durable/types.ts';
import { joinParts, type ReplyPart } from '../models/request-reply.ts';
import { NO_TOKENS } from '../models/token-use.ts';
import type { ChatCall, ChatReply, ChatTurn, Pending } from './types.ts';

/** The model's reply as it came, and one call for each of its `tool-call` parts, in their order. */
export interface Round {
  parts: ReplyPart[];
  calls: ChatCall[];
  /** By the id of each call whose run waits for the person. It never leaves the store. */
  asking?: Record<string, Asking>;
}

/** A run's open questions. The person gets them one at a time, and the run gets the answers together. */
export interface Asking {
  state: string;
  unanswered: Question[];
  answers: Record<string, Answer>;
}

/** A turn as it is stored. */
export interface Turn extends Omit<ChatTurn, 'rounds'> {
  number: number;
  rounds: Round[];
}

export const INTERRUPTED: ErrorData = {
  code: 'interrupted',
  message: 'Patchbay stopped during this reply. Send the message again.',
};

export function newTurn(number: number, message: string): Turn {
  return { number, message, startedAt: new Date().toISOString(), status: 'running', rounds: [], usage: NO_TOKENS };
}

export const callsOf = (turn: Turn): ChatCall[] => turn.rounds.flatMap((round) => round.calls);

export const pendingCalls = (turn: Turn): ChatCall[] => callsOf(turn).filter((call) => call.status === 'pending');

/** Each question has an id of its own, so that a yes which is sent twice cannot answer the next one. */
export const pendingId = (call: ChatCall): string => call.question?.id ?? call.id;

/** Ends a turn before its answer. Every call gets a result, without which no provider takes the history. */
export function endEarly(turn: Turn, error?: ErrorData): void {
  turn.status = error ? 'failed' : 'stopped';
  turn.error = error;
  for (const call of callsOf(turn)) {
    if (call.question) {
      const text = "The person did not answer this tool's question. Its steps before the question did run.";
      Object.assign(call, { status: 'stopped', text, question: undefined });
    } else if (call.status === 'pending') {
      Object.assign(call, { status: 'denied', text: 'The person did not approve this call, so it did not run.' });
    } else if (call.status === 'running') {
      Object.assign(call, { status: 'stopped', text: 'This call was cut off. Whether it took effect is unknown.' });
    }
  }
}

export function showTurn({ number: _number, rounds, ...turn }: Turn): ChatTurn {
  return {
    ...turn,
    rounds: rounds.map(({ parts, calls }) => ({
      reasoning: joinParts(parts, 'reasoning'),
      text: joinParts(parts, 'text'),
      calls,
    })),
  };
}

export function replyOf(conversation: string, turn: Turn): ChatReply {
  const { status, usage, notice } = turn;
  const text = joinParts(turn.rounds.at(-1)?.parts ?? [], 'text');
  const pending = pendingCalls(turn).map(
    (call): Pending => ({ id: pendingId(call), tool: call.tool, args: call.args, question: call.question }),
  );
  return { conversation, text, ...(pending.length > 0 && { pending }), status, notice, calls: callsOf(turn), usage };
}
