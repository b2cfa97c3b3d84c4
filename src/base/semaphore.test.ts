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

test('each waiter has the whole time, however long those before it have waited', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const semaphore = new Semaphore(1, () => new PatchbayError('overloaded', 'Too long.'));
  const outcomes: string[] = [];
  const wait = (name) =>
    semaphore.acquire(new Cancellation()).then(
      () => outcomes.push(`${name} admitted`),
      () => outcomes.push(`${name} refused`),
    );
  await wait('holder');
  for (const name of ['first', 'second', 'third']) {
    void wait(name);
    await vi.advanceTimersByTimeAsync(1000);
  }
  semaphore.release();
  await vi.advanceTimersByTimeAsync(LONGEST_WAIT_MS - 2001);
  expect(outcomes).toEqual(['holder admitted', 'first admitted']);
  await vi.advanceTimersByTimeAsync(1);
  expect(outcomes.slice(2)).toEqual(['second refused']);
  await vi.advanceTimersByTimeAsync(1000);
  expect(outcomes.slice(2)).toEqual(['second refused', 'third refused']);
  expect(vi.getTimerCount()).toBe(0);
});
