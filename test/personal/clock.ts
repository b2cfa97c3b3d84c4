import { onTestFinished, vi } from 'vitest';

/** Moves `Date.now()` on, while timers and sockets keep real time. */
export function movingClock() {
  const now = Date.now.bind(Date);
  let ahead = 0;
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => now() + ahead);
  onTestFinished(() => spy.mockRestore());
  return {
    advance(ms) {
      ahead += ms;
    },
  };
}
