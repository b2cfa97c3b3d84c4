import { useSyncExternalStore } from 'react';
import { NO_TOKENS } from '../../../src/models/token-use.ts';
import type { ChatRequest, ChatTurn, Conversation } from '../../../src/serve/chat/types.ts';
import { apiEvents } from '../api/client.ts';
import { queryClient, refresh } from '../api/hooks.ts';
import { applyEvent, type LiveTurn } from './apply-event.ts';

/** Drawing Markdown for every token would stall a fast model's stream. */
const DRAW_EVERY_MS = 50;

/**
 * The turns of each conversation whose last one is streaming; a new one is under '' until it has an id. They outlive
 * the view, so that a reply still streams after a visit to one of its runs.
 */
const replies = new Map<string, LiveTurn[]>();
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
  onStart?: (conversation: string) => void,
): Promise<void> {
  if (replies.has(request.conversation ?? '')) return;
  const continued = request.message === undefined ? stored.at(-1) : undefined;
  const earlier = continued ? stored.slice(0, -1) : stored;
  const opening = { message: request.message ?? '', startedAt: new Date().toISOString(), rounds: [], usage: NO_TOKENS };
  let turn: LiveTurn = { ...opening, ...continued, status: 'running' };
  let key = request.conversation ?? '';
  let hasStarted = false;
  const draw = (): void => {
    if (replies.get(key)?.at(-1) === turn) return;
    replies.set(key, [...earlier, turn]);
    notify();
  };

  draw();
  const timer = setInterval(draw, DRAW_EVERY_MS);
  try {
    for await (const event of apiEvents('POST /api/chat', { body: { ...request, detach: true } })) {
      turn = applyEvent(turn, event);
      if (event.type !== 'start') continue;
      hasStarted = true;
      replies.delete(key);
      key = event.conversation;
      onStart?.(key);
      draw();
      void refresh('GET /api/conversations');
    }
  } catch (error) {
    // Once a turn has begun, how it ended is stored with it.
    if (!hasStarted) throw error;
  } finally {
    if (hasStarted) keepShowing(key, [...earlier, turn]);
    const refreshed = refresh('GET /api/conversations/:id', 'GET /api/conversations');
    if (hasStarted) await refreshed;
    clearInterval(timer);
    replies.delete(key);
    notify();
  }
}

/** If Patchbay has gone away, what came until then stays on the page until it can say how the turn ended. */
function keepShowing(id: string, turns: ChatTurn[]): void {
  const blank = { id, title: '', createdAt: '', updatedAt: '', usage: NO_TOKENS };
  const key = ['GET /api/conversations/:id', { params: { id } }];
  queryClient.setQueryData<Conversation>(key, (stored) => ({ ...blank, ...stored, turns }));
}
