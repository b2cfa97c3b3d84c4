import { Piscina } from 'piscina';
import type { CodeOutcome } from './task.ts';

export function sandboxThreads<Task>(filename: string, maxThreads: number): Piscina<Task, CodeOutcome> {
  const pool = new Piscina<Task, CodeOutcome>({
    filename,
    minThreads: 0,
    maxThreads,
    idleTimeout: 30_000,
    // A worker that blocks between tasks could not replace a sandbox whose memory has swollen.
    atomics: 'disabled',
    recordTiming: false,
    execArgv: [],
    env: {},
  });
  // The task that a failed worker held is rejected with the same error.
  pool.on('error', () => {});
  return pool;
}
