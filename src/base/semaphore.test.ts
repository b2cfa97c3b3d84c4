import { expect, onTestFinished, test, vi } from 'vitest';
import { Cancellation } from './cancellation.ts';
import { PatchbayError } from './errors.ts';
import { LONGEST_WAIT_MS, Semaphore } from './semaphore.ts';

test('a turn passes over those who were cancelled or waited too long', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const semaphore = new Semaphore(1, () => new PatchbayError('overloaded', 'Too long.'));
  await semaphore.acquire(new Cancellation());
  const tooEarly = semaphore.acquire(new Cancellation());
  vi.advanceTimersByTime(LONGEST_WAIT_MS);
  const cancellation = new Cancellation();
  const outcomes = Promise.allSettled([
    tooEarly,
    semaphore.acquire(cancellation),
    semaphore.acquire(new Cancellation()),
  ]);
  cancellation.cancel(new PatchbayError('cancelled', 'Stopped.'));
  semaphore.release();
  expect(await outcomes).toMatchObject([
    { reason: { code: 'overloaded' } },
    { reason: { code: 'cancelled' } },
    { status: 'fulfilled' },
  ]);
  expect(vi.getTimerCount()).toBe(0);
});
