import { expect, onTestFinished, test, vi } from 'vitest';
import { Cancellation } from '../../../base/cancellation.ts';
import { PatchbayError } from '../../../base/errors.ts';
import { LONGEST_WAIT_MS, Turns } from './turns.ts';

test('a turn passes over those who were cancelled or waited too long', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const turns = new Turns(1, () => new PatchbayError('overloaded', 'Too long.'));
  await turns.take(new Cancellation());
  const tooEarly = turns.take(new Cancellation());
  vi.advanceTimersByTime(LONGEST_WAIT_MS);
  const cancellation = new Cancellation();
  const outcomes = Promise.allSettled([tooEarly, turns.take(cancellation), turns.take(new Cancellation())]);
  cancellation.cancel(new PatchbayError('cancelled', 'Stopped.'));
  turns.giveBack();
  expect(await outcomes).toMatchObject([
    { reason: { code: 'overloaded' } },
    { reason: { code: 'cancelled' } },
    { status: 'fulfilled' },
  ]);
  expect(vi.getTimerCount()).toBe(0);
});
