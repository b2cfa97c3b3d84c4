import { createHmac } from 'node:crypto';
import { expect } from 'vitest';

export const PATIENT = { timeout: 20_000, interval: 50 };
export const SECRET = 'hook-secret-4f9a17c2';

export const sign = (body, secret = SECRET) => `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`;

export const eventOf = (record) => record.request.params._meta?.['patchbay/event'];

/** The whole records of one trigger's runs, oldest first. */
export async function runsOf({ store }, id) {
  const { runs } = await store.runs.list({ caller: `trigger:${id}` }, { limit: 1000 });
  return Promise.all(runs.reverse().map((run) => store.runs.get(run.id)));
}

/** Waits until at least this many of a trigger's runs have ended, and gives those. */
export async function endedRuns(runtime, id, count) {
  const ended = async () => (await runsOf(runtime, id)).filter(({ durationMs }) => durationMs !== null);
  await expect.poll(async () => (await ended()).length, PATIENT).toBeGreaterThanOrEqual(count);
  return ended();
}
