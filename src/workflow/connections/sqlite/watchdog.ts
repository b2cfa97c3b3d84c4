import { writeSync } from 'node:fs';
import { workerData } from 'node:worker_threads';

// A thread in each child process, awake while the main thread is inside a query that nothing can interrupt.

const PATIENCE_MS = 10;

/** `running` holds the current request's id: 0 for none, and negated once it is reported as stalled. */
const { running, parent } = workerData as { running: Int32Array; parent: number };
const neverWoken = new Int32Array(new SharedArrayBuffer(4));

try {
  while (process.ppid === parent) {
    Atomics.wait(running, 0, 0);
    const id = Atomics.load(running, 0);
    Atomics.wait(neverWoken, 0, 0, PATIENCE_MS);
    if (id > 0 && Atomics.compareExchange(running, 0, id, -id) === id) writeSync(1, `${id}\n`);
  }
} finally {
  process.kill(process.pid, 'SIGKILL');
}
