import type { ErrorData } from '../../base/errors.ts';
import type { Answer, Question } from '../../calls/durable/types.ts';
import { joinParts, type Replayable } from '../../models/request-reply.ts';
import { NO_TOKENS } from '../../models/token-use.ts';
import type { ChatCall, ChatReply, ChatRound, ChatTurn, Pending } from './types.ts';

/** The model's reply as it came, and one call for each of its `tool-call` parts, in their order. */
export interface Round extends Replayable {
  calls: ChatCall[];
  /** The model may call no tools after it. */
  last?: boolean;
  /** By the id of each call whose run has asked the person something. It never leaves the store. */
  asking?: Record<string, Asking>;
}

/** A run's open questions. The person gets them one at a time, and the run gets the answers together. */
export interface Asking {
  unanswered: Question[];
  answers: Record<string, Answer>;
}

/** A turn as it is stored. */
export interface Turn extends Omit<ChatTurn, 'rounds'> {
  number: number;
  rounds: Round[];
  /** What has come of the reply that the model is writing. */
  partial?: Omit<ChatRound, 'calls'>;
  /** A keyed hash of each secret that stood in the message before it was masked. */
  typedSecrets?: string[];
}

export const INTERRUPTED: ErrorData = {
  code: 'interrupted',
  message: 'Patchbay stopped during this reply. The message is kept: check what was done before asking again.',
};

export const GOES_ON = 'This call has not ended. It goes on by itself, so do not make it again.';

export function newTurn(number: number, message: string): Turn {
  return { number, message, startedAt: new Date().toISOString(), status: 'running', rounds: [], usage: NO_TOKENS };
}

export const callsOf = (turn: Turn): ChatCall[] => turn.rounds.flatMap((round) => round.calls);

export const pendingCalls = (turn: Turn): ChatCall[] => callsOf(turn).filter((call) => call.status === 'pending');

/** Whether the model cannot be asked until someone, here or in the inbox, has answered. */
export const needsAnswer = (turn: Turn): boolean =>
  callsOf(turn).some((call) => call.status === 'pending' || call.awaited);

/** The unfinished calls whose runs have asked something, and so can go on without the chat. */
export const askingCalls = (turn: Turn): [ChatCall, Asking][] =>
  turn.rounds.flatMap(({ calls, asking }) =>
    calls.flatMap((call): [ChatCall, Asking][] => {
      const asked = asking?.[call.id];
      return asked && (call.status === 'pending' || call.status === 'running') ? [[call, asked]] : [];
    }),
  );

/** Each question has an id of its own, so that a yes which is sent twice cannot answer the next one. */
export const pendingId = (call: ChatCall): string => call.question?.id ?? call.id;

/** Ends a turn before its answer. Every call gets a result, without which no provider takes the history. */
export function endEarly(turn: Turn, error?: ErrorData): void {
  turn.status = error ? 'failed' : 'stopped';
  turn.error = error;
  const { partial } = turn;
  if (partial) {
    const parts = (['reasoning', 'text'] as const).flatMap((type) =>
      partial[type] ? { type, text: partial[type] } : [],
    );
    turn.rounds.push({ parts, calls: [] });
    turn.partial = undefined;
  }
  const asking = new Map(askingCalls(turn));
  for (const call of callsOf(turn)) {
    if (call.question) {
      const text = "The person did not answer this tool's question. Its steps before the question did run.";
      Object.assign(call, { status: 'stopped', text, question: undefined });
    } else if (call.status === 'pending') {
      Object.assign(call, { status: 'denied', text: 'The person did not approve this call, so it did not run.' });
    } else if (asking.has(call)) {
      call.text = call.awaited ? `${GOES_ON}\n${call.text}` : GOES_ON;
    } else if (call.status === 'running') {
      Object.assign(call, { status: 'stopped', text: 'This call was cut off. Whether it took effect is unknown.' });
    }
  }
}

export function showTurn({ number: _number, typedSecrets: _hashes, rounds, partial, ...turn }: Turn): ChatTurn {
  const whole = rounds.map(({ parts, calls }) => ({
    reasoning: joinParts(parts, 'reasoning'),
    text: joinParts(parts, 'text'),
    calls,
  }));
  return { ...turn, rounds: partial ? [...whole, { ...partial, calls: [] }] : whole };
}

export function replyOf(conversation: string, turn: Turn): ChatReply {
  const { status, usage, notice } = turn;
  const text = joinParts(turn.rounds.at(-1)?.parts ?? [], 'text');
  const pending = pendingCalls(turn).map(
    (call): Pending => ({ id: pendingId(call), tool: call.tool, args: call.args, question: call.question }),
  );
  return { conversation, text, ...(pending.length > 0 && { pending }), status, notice, calls: callsOf(turn), usage };
}
