import { useSyncExternalStore } from 'react';
import type { ChatRequest, ChatTurn } from '../../../src/chat/types.ts';
import { NO_TOKENS } from '../../../src/models/token-use.ts';
import { apiEvents } from '../api/client.ts';
import { refresh } from '../api/hooks.ts';
import { applyEvent, type LiveTurn } from './apply-event.ts';

/** Drawing Markdown for every token would stall a fast model's stream. */
const DRAW_EVERY_MS = 50;

interface Reply {
  /** The whole conversation, of which the last turn is streaming. */
  turns: LiveTurn[];
  stop(): void;
}

/** By conversation; a new one is under '' until it has an id. They outlive the view, so opening a run stops no reply. */
const replies = new Map<string, Reply>();
const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

function notify(): void {
  for (const listener of listeners) listener();
}

export const useReply = (conversation: string) => useSyncExternalStore(subscribe, () => replies.get(conversation));

/** Sends a message or an approval and follows the reply. It rejects only if the request itself is refused. */
export async function streamReply(
  request: ChatRequest,
  stored: ChatTurn[],
  onStart: (conversation: string) => void,
): Promise<void> {
  const stopping = new AbortController();
  const continued = request.message === undefined ? stored.at(-1) : undefined;
  const earlier = continued ? stored.slice(0, -1) : stored;
  const opening = { message: request.message ?? '', startedAt: new Date().toISOString(), rounds: [], usage: NO_TOKENS };
  let turn: LiveTurn = { ...opening, ...continued, status: 'running' };
  let key = request.conversation ?? '';
  let hasStarted = false;
  const draw = (): void => {
    if (replies.get(key)?.turns.at(-1) === turn) return;
    replies.set(key, { turns: [...earlier, turn], stop: () => stopping.abort() });
    notify();
  };

  draw();
  const timer = setInterval(draw, DRAW_EVERY_MS);
  try {
    for await (const event of apiEvents('POST /api/chat', { body: request }, stopping.signal)) {
      turn = applyEvent(turn, event);
      if (event.type !== 'start') continue;
      hasStarted = true;
      replies.delete(key);
      key = event.conversation;
      onStart(key);
      draw();
      void refresh('GET /api/conversations');
    }
  } catch (error) {
    // Once a turn has begun, how it ended is stored with it.
    if (!hasStarted && !stopping.signal.aborted) throw error;
  } finally {
    await refresh('GET /api/conversations/:id', 'GET /api/conversations');
    clearInterval(timer);
    replies.delete(key);
    notify();
  }
}
