import type { ChatEvent, ChatRound, ChatTurn } from '../../../src/serve/chat/types.ts';

/** A turn as it streams, with what is shown only meanwhile. */
export interface LiveTurn extends ChatTurn {
  retrying?: string;
  /** The latest progress of each call, by its id. */
  progress?: Record<string, string>;
}

const NEW_ROUND: ChatRound = { reasoning: '', text: '', calls: [] };

function changeLastRound(turn: LiveTurn, change: (round: ChatRound) => Partial<ChatRound>): LiveTurn {
  const last = turn.rounds.at(-1) ?? NEW_ROUND;
  return { ...turn, retrying: undefined, rounds: [...turn.rounds.slice(0, -1), { ...last, ...change(last) }] };
}

export function applyEvent(turn: LiveTurn, event: ChatEvent): LiveTurn {
  switch (event.type) {
    case 'start':
      return turn;
    case 'round':
      return { ...turn, rounds: [...turn.rounds, NEW_ROUND] };
    case 'reasoning':
    case 'text':
      return changeLastRound(turn, (round) => ({ [event.type]: round[event.type] + event.text }));
    case 'retry':
      return { ...changeLastRound(turn, () => NEW_ROUND), retrying: event.message };
    case 'call':
      return changeLastRound(turn, ({ calls }) => {
        const index = calls.findIndex(({ id }) => id === event.call.id);
        return { calls: index < 0 ? [...calls, event.call] : calls.with(index, event.call) };
      });
    case 'progress': {
      const text = event.message ?? [event.progress, event.total].filter((part) => part !== undefined).join(' / ');
      return { ...turn, progress: { ...turn.progress, [event.id]: text } };
    }
    case 'done':
      return { ...turn, status: event.status, usage: event.usage, notice: event.notice };
  }
}
