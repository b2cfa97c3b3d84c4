import { setImmediate as nextTurn } from 'node:timers/promises';

/** Other callers are served once sandboxes have held this thread for this long. */
const TURN_MS = 10;

let turn: { spentMs: number; ended?: Promise<void> } | undefined;

function endTurn(): void {
  turn = undefined;
}

/** Where to count the time that a sandbox takes in this turn of the event loop. */
export function currentTurn(): { spentMs: number } {
  if (!turn) setImmediate(endTurn);
  turn ??= { spentMs: 0 };
  return turn;
}

/** What to wait for, if this turn has no time left. */
export function spentTurn(): Promise<void> | undefined {
  if (!turn || turn.spentMs <= TURN_MS) return undefined;
  turn.ended ??= nextTurn();
  return turn.ended;
}
