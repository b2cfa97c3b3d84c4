import { useEffect, useRef } from 'react';
import { toast } from 'sonner';
import { messageOf } from '../../../src/base/errors.ts';
import type { ChatTurn } from '../../../src/serve/chat/types.ts';
import { ApiError } from '../api/client.ts';
import { refresh, useApi } from '../api/hooks.ts';
import { streamReply, useReply } from './replies.ts';

const hasCall = (turn: ChatTurn, status: string): boolean =>
  turn.rounds.some(({ calls }) => calls.some((call) => call.status === status));

/** A call has been answered and is under way, or no call waits for anyone. */
function canGoOn({ status, rounds }: ChatTurn): boolean {
  const unfinished = rounds
    .flatMap(({ calls }) => calls)
    .filter((call) => ['pending', 'running'].includes(call.status));
  const isUnderWay = unfinished.some((call) => call.status === 'running' && !call.awaited);
  return status === 'waiting' && (isUnderWay || unfinished.length === 0);
}

const hasCode = (error: unknown, code: string): boolean => error instanceof ApiError && error.code === code;

/** What this page does not stream is followed by asking, the more often the sooner a change is due. */
function pollInterval(turns: ChatTurn[] = []): number {
  if (turns.at(-1)?.status === 'running') return 700;
  return turns.some((turn) => turn.status === 'waiting' || hasCall(turn, 'running')) ? 2000 : 15_000;
}

/** A conversation as it is now, whoever changes it: this page, another tab or an answer in Approvals. */
export function useConversation(id: string) {
  const live = useReply(id);
  const stored = useApi(
    'GET /api/conversations/:id',
    { params: { id } },
    {
      enabled: id !== '',
      refetchInterval: ({ state }) => !live && !hasCode(state.error, 'not_found') && pollInterval(state.data?.turns),
    },
  );
  const isGone = hasCode(stored.error, 'not_found');
  const turns = isGone ? [] : (live ?? stored.data?.turns ?? []);
  const last = turns.at(-1);

  useEffect(() => {
    if (isGone) void refresh('GET /api/conversations');
  }, [isGone]);

  // Once for each stored state, so that a refusal is not met again and again.
  const resumed = useRef('');
  const canResume = last !== undefined && canGoOn(last);
  useEffect(() => {
    const state = `${id} ${stored.data?.updatedAt}`;
    if (!canResume || live || resumed.current === state) return;
    resumed.current = state;
    // A conflict means that another tab is doing the same.
    const report = (error: unknown) => hasCode(error, 'conflict') || toast.error(messageOf(error));
    streamReply({ conversation: id, resume: true }, turns).catch(report);
  });

  return { stored, turns, isGone, isBusy: live !== undefined || last?.status === 'running' };
}
