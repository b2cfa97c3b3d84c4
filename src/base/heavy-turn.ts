import { performance } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';

/** Parsing or storing this many bytes holds the thread long enough for other callers to notice. */
export const HEAVY_BYTES = 2_000_000;

const LOOK_MS = 3;
const BUSY = 0.5;
/** While others keep the thread busy, they get this many times as long as the last heavy turn took. */
const OTHERS_SHARE = 2;

let free: Promise<unknown> = Promise.resolve();

/**
 * Resolves when work that will hold the thread may begin. Turns come in order, with a gap for other callers between,
 * so that none of them waits through two and a stream of large calls cannot starve them.
 */
export function heavyTurn(): Promise<unknown> {
  const turn = free.then(() => sleep(1));
  free = turn.then(leaveGap);
  return turn;
}

async function leaveGap(): Promise<void> {
  const began = performance.now();
  // This runs out during the turn's work, and so ends just after it.
  await sleep(1);
  const end = performance.now() + (performance.now() - began) * OTHERS_SHARE;
  for (let busy = true; busy && performance.now() < end; ) {
    const before = performance.eventLoopUtilization();
    await sleep(LOOK_MS);
    busy = performance.eventLoopUtilization(before).utilization > BUSY;
  }
}
