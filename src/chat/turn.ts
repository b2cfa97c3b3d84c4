import type { ErrorData } from '../base/errors.ts';
import { joinParts, type ReplyPart } from '../models/request-reply.ts';
import { NO_TOKENS } from '../models/token-use.ts';
import type { ChatCall, ChatReply, ChatTurn } from './types.ts';

/** The model's reply as it came, and one call for each of its `tool-call` parts, in their order. */
export interface Round {
  parts: ReplyPart[];
  calls: ChatCall[];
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

/** Ends a turn before its answer. Every call gets a result, without which no provider takes the history. */
export function endEarly(turn: Turn, error?: ErrorData): void {
  turn.status = error ? 'failed' : 'stopped';
  turn.error = error;
  for (const call of callsOf(turn)) {
    if (call.status === 'pending') {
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
  const pending = pendingCalls(turn).map(({ id, tool, args }) => ({ id, tool, args }));
  return { conversation, text, ...(pending.length > 0 && { pending }), status, notice, calls: callsOf(turn), usage };
}
